"""Notes and checkpoints, against the examples of C2SP's specifications and of Go's `sumdb/note`."""

import pytest

from pincite._core.log.checkpoints import Checkpoint, as_signed
from pincite._core.log.notes import SigningKey, VerifierKey, from_base64, open_note
from pincite._core.model.errors import InvalidInput

KEY = VerifierKey.read("example.com/foo+530d903a+AekyeRrm56hApGFkyQR4ZCbV54Id2LKaANYcrnKv3U2k")
NOTE = (
    "This is an example message.\n\n— example.com/foo "
    "Uw2QOkn8srV1yJGh2VYRlL1Tnagv1YEq6TfXppzi2ONncAlTgK7Ztg1ERYNZXsYjOBH3mFXmRKuwHjG1Yu72IneyaQM=\n"
)
GO_KEY = "PRIVATE+KEY+PeterNeumann+c74f20a3+AYEKFALVFGyNhPJEMzD1QIDr+Y7hfZx09iUvxdXHKDFz"
GO_TEXT = "If you think cryptography is the answer to your problem,\nthen you don't know what your problem is.\n"
GO_LINE = (
    "— PeterNeumann x08go/ZJkuBS9UG/SffcvIAQxVBtiFupLLr8pAcElZInNIuGUgYN1FFYC2pZSNXgKvqfqdngotpRZb6KE6RyyBwJnAM=\n"
)
ROOT = "CsUYapGGPo4dkMgIAUqom/Xajj7h2fB2MPA3j2jxq2I="


def test_the_specifications_note_opens_and_another_keys_signature_is_ignored():
    assert open_note(NOTE, [KEY], "It") == open_note(NOTE + GO_LINE, [KEY], "It") == "This is an example message.\n"


def test_a_note_is_signed_byte_for_byte_as_go_signs_it():
    key = SigningKey.read(GO_KEY)
    assert key.sign_note(GO_TEXT) == f"{GO_TEXT}\n{GO_LINE}"
    assert str(key.verifier) == "PeterNeumann+c74f20a3+ARpc2QcUPDhMQegwxbzhKqiBfsVkmqq/LDE4izWy10TW"
    assert GO_KEY[-20:] not in repr(key)


def test_no_character_of_a_note_or_a_key_can_change():
    for place in range(len(NOTE)):
        with pytest.raises(InvalidInput):
            open_note(NOTE[:place] + chr(ord(NOTE[place]) ^ 1) + NOTE[place + 1 :], [KEY], "It")
    text = str(KEY)
    for place in range(len(text)):
        with pytest.raises(InvalidInput, match="no verifier key"):
            VerifierKey.read(text[:place] + chr(ord(text[place]) ^ 1) + text[place + 1 :])


def test_a_private_key_is_not_taken_for_a_public_one_nor_repeated():
    with pytest.raises(InvalidInput, match="must stay secret") as error:
        VerifierKey.read(GO_KEY)
    assert GO_KEY[-20:] not in str(error.value)


def test_a_checkpoint_has_the_specifications_lines():
    key, checkpoint = SigningKey("log"), Checkpoint("example.com/behind-the-sofa", 20852163, from_base64(ROOT))
    note = checkpoint.signed_by(key)
    assert note.startswith(f"example.com/behind-the-sofa\n20852163\n{ROOT}\n\n— log ")
    for saved in (note, note.strip(), note.replace("\n", "\r\n"), f"\n{note}\n\n", note.replace("\n", " \n")):
        assert Checkpoint.open(as_signed(saved), [key.verifier]) == checkpoint
    assert Checkpoint.open(key.sign_note(f"a\n0\n{ROOT}\nan extension\n"), [key.verifier]).size == 0
    with pytest.raises(InvalidInput, match="no checkpoint"):
        Checkpoint.open(key.sign_note(f"a\n01\n{ROOT}\n"), [key.verifier])
