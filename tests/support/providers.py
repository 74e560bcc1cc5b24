"""Replies built from each provider's own SDK types."""

import json

import anthropic.types
import cohere
import openai.types.chat
import openai.types.responses
from google.genai import types as genai


def as_json(reply):
    """As the API sends it: Gemini's names in camel case, and nothing that is unset."""
    return json.loads(reply.model_dump_json(by_alias=True, exclude_none=True))


def claude(*blocks):
    """A block is its text, then its citations; or a dict."""
    content = [
        block if isinstance(block, dict) else {"type": "text", "text": block[0], "citations": list(block[1:]) or None}
        for block in ((block,) if isinstance(block, str) else block for block in blocks)
    ]
    usage = {"input_tokens": 1, "output_tokens": 1}
    return anthropic.types.Message(
        id="m", type="message", role="assistant", model="claude", content=content, usage=usage
    )


def chars(document, words, index=0, shift=0):
    start = document.index(words) + shift
    return anthropic.types.CitationCharLocation(
        type="char_location",
        cited_text=words,
        document_index=index,
        start_char_index=start,
        end_char_index=start + len(words),
    )


def pages(words, start, end):
    return anthropic.types.CitationPageLocation(
        type="page_location", cited_text=words, document_index=0, start_page_number=start, end_page_number=end
    )


def blocks(words, start, end):
    return anthropic.types.CitationContentBlockLocation(
        type="content_block_location", cited_text=words, document_index=0, start_block_index=start, end_block_index=end
    )


def search_result(words, index, source):
    return anthropic.types.CitationsSearchResultLocation(
        type="search_result_location",
        cited_text=words,
        search_result_index=index,
        source=source,
        start_block_index=0,
        end_block_index=1,
    )


def web_result(words, url):
    return anthropic.types.CitationsWebSearchResultLocation(
        type="web_search_result_location", cited_text=words, url=url, encrypted_index="x"
    )


def gpt(*parts, before=()):
    """A part is its text, then its annotations."""
    content = [{"type": "output_text", "text": text, "annotations": annotations} for text, *annotations in parts]
    message = {"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": content}
    return openai.types.responses.Response(
        id="r",
        object="response",
        access_programs=None,
        created_at=0,
        model="gpt",
        output=[*before, message],
        parallel_tool_calls=False,
        tool_choice="auto",
        tools=[],
    )


def file_at(index, file_id="file-1", filename="upload.md"):
    return {"type": "file_citation", "file_id": file_id, "filename": filename, "index": index}


def link_at(text, words, url, short_by=0):
    start = text.index(words)
    return {"url": url, "title": "A page", "start_index": start, "end_index": start + len(words) - short_by}


def gpt_chat(text, *links):
    annotations = [{"type": "url_citation", "url_citation": link} for link in links]
    message = {"role": "assistant", "content": text, "annotations": annotations}
    choices = [{"index": 0, "finish_reason": "stop", "message": message}]
    return openai.types.chat.ChatCompletion(id="c", object="chat.completion", created=0, model="gpt", choices=choices)


def command(texts, *citations):
    content = [
        cohere.TextAssistantMessageResponseContentItem(text=text)
        if text
        else cohere.ThinkingAssistantMessageResponseContentItem(thinking="Let me look.")
        for text in texts
    ]
    message = cohere.AssistantMessageResponse(content=content, citations=list(citations))
    return cohere.V2ChatResponse(id="c", finish_reason="COMPLETE", message=message)


def words_at(text, words, *ids, shift=0, **fields):
    start, sources = text.index(words) + shift, [cohere.DocumentSource(id=name) for name in ids]
    return cohere.Citation(start=start, end=start + len(words), text=words, sources=sources, **fields)


def gemini(parts, chunks, *supports):
    content = genai.Content(parts=[genai.Part(text=part) if isinstance(part, str) else part for part in parts])
    grounding = genai.GroundingMetadata(grounding_chunks=chunks, grounding_supports=list(supports))
    candidate = genai.Candidate(content=content, grounding_metadata=grounding)
    return genai.GenerateContentResponse(candidates=[candidate], model_version="gemini")


def bytes_at(part, words, *chunks, **fields):
    start = part.encode().index(words.encode())
    segment = {"start_index": start or None, "end_index": start + len(words.encode()), "text": words} | fields
    return genai.GroundingSupport(segment=genai.Segment(**segment), grounding_chunk_indices=list(chunks))
