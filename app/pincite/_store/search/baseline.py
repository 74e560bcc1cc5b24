"""The cosine that a query has with text that has nothing to do with it.

That is about 0.05 for one model and 0.75 for another, and higher in a language that the model hardly knows. Measured
from it, cosines can be held to one threshold.
"""

from weakref import WeakKeyDictionary

import numpy as np

from pincite._models.embedder import Embedder, Vector

# No two share a subject, and each language has two, so the second nearest is in the query's language and unrelated.
_UNRELATED = (
    "The old lighthouse was painted white in spring, and gulls now nest on its roof.",
    "A sonnet has fourteen lines, of which the last two often rhyme.",
    "Knead the dough for ten minutes, then leave it to rise under a damp cloth.",
    "The committee met on Tuesday and put off its vote on the new statue.",
    "Der Gärtner schneidet die Rosen im März, bevor sie wieder austreiben.",
    "Das Cello wird in Quinten gestimmt und mit einem Bogen gespielt.",
    "Le renard traverse la forêt pendant la nuit pour regagner son terrier.",
    "Les échecs se jouent à deux sur un plateau de soixante-quatre cases.",
    "El volcán lleva dos siglos dormido y su cima está cubierta de nieve.",
    "La abuela tejió una bufanda de lana para cada uno de sus nietos.",
    "Луна обращается вокруг Земли и всегда повёрнута к ней одной стороной.",
    "Кузнец выковал подкову и опустил её в холодную воду.",
    "熊猫生活在山区的竹林中，每天大部分时间都在吃竹子。",
    "书法家用毛笔在宣纸上写下了一个大字。",
    "相撲の力士は土俵に上がる前に塩をまきます。",
    "折り紙で鶴を作るには正方形の紙を使います。",
    "할머니는 겨울마다 배추로 김치를 담급니다.",
    "아이들이 언덕 위에서 연을 날리고 있습니다.",
    "يعبر الجمل الصحراء دون أن يشرب الماء لعدة أيام.",
    "صنع الخزاف جرة من الطين ووضعها في الفرن.",
    "ช้างอาบน้ำในแม่น้ำทุกเช้าก่อนเดินเข้าป่า",
    "ชาวประมงซ่อมอวนอยู่ที่ชายหาดตอนเย็น",
)
_vectors: WeakKeyDictionary[Embedder, Vector] = WeakKeyDictionary()


def baseline(embedder: Embedder, query: Vector) -> float:
    if embedder not in _vectors:
        _vectors[embedder] = np.array(embedder.passages(_UNRELATED))
    return float(np.sort(_vectors[embedder] @ query)[-2])
