"""The links and marks by which a model points at its sources. They assert nothing."""

import re

_TARGET = r"\(https?://(?:[^\s()]|\([^\s()]*+\)){1,2000}+\)"
_SOURCE_MARK = re.compile(
    rf"\(\[[^\[\]\n]{{1,60}}+\]{_TARGET}\)"  # ([A Site](url))
    rf"|\[[\w-]++(?:\.[\w-]++)++\]{_TARGET}"  # [example.com](url)
    rf"|\[[0-9]{{1,3}}\](?:{_TARGET})?"
    r"|【[0-9:]++†[^【】\n]*+】|\ue200[^\ue200\ue201\n]*+\ue201"  # what OpenAI's API sometimes fails to take out
)


def masked_with(character: str, text: str) -> str:
    """As long as the text, so that offsets hold."""
    return _SOURCE_MARK.sub(lambda mark: character * len(mark[0]), text)
