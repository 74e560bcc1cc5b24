"""The words for numbers. They stand apart from `figures`, which a claim without any need not load."""

COUNTED = (*range(1, 13), 14, 15, 20, 30, 40, 50, 60, 100, 1000)
OTHER_LANGUAGES = {
    "de": "ein,eine,einen,einem zwei,beide drei vier fünf sechs sieben acht neun zehn elf zwölf vierzehn fünfzehn "
    "zwanzig dreißig vierzig fünfzig sechzig hundert tausend",
    "es": "un,una,uno dos,ambos tres cuatro cinco seis siete ocho nueve diez once doce catorce quince veinte treinta "
    "cuarenta cincuenta sesenta cien mil",
    "fr": "un,une deux trois quatre cinq six sept huit neuf dix onze douze quatorze quinze vingt trente quarante "
    "cinquante soixante cent mille",
    "it": "un,una,uno due tre quattro cinque sei sette otto nove dieci undici dodici quattordici quindici venti trenta "
    "quaranta cinquanta sessanta cento mille",
    "nl": "een,één twee drie vier vijf zes zeven acht negen tien elf twaalf veertien vijftien twintig dertig veertig "
    "vijftig zestig honderd duizend",
    "pt": "um,uma dois,duas três quatro cinco seis sete oito nove dez onze doze catorze quinze vinte trinta quarenta "
    "cinquenta sessenta cem mil",
    "cyrillic": "один,одна,одного два,две,двух три,трёх,трех четыре,четырёх,четырех пять,пяти шесть,шести семь,семи "
    "восемь,восьми девять,девяти десять,десяти одиннадцать двенадцать четырнадцать пятнадцать двадцать,двадцати "
    "тридцать,тридцати сорок,сорока пятьдесят шестьдесят сто,ста тысяча",
    "hangul": "한,하나 두,둘 세,셋 네,넷 다섯 여섯 일곱 여덟 아홉 열 열한 열두 열네 열다섯 "
    "스무 서른 마흔 쉰 예순 백 천",
}
_ENGLISH = frozenset(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "  # noqa: SIM905
    "eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety dozen hundred thousand million billion "
    "trillion".split()
)
NUMBER_WORDS = _ENGLISH | {
    word for words in OTHER_LANGUAGES.values() for forms in words.split()[1:] for word in forms.split(",")
} - {"once", "due"}
"""Any of them may be a figure in a claim."""
