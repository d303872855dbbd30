import pytest

from talkspot.text_files import read_text

WESTERN = ["José", "é", "Zoë’s “café” – 5 €", "Ångström, Müller, Señor, Français", "À bientôt…", "café€", "ÉÉ"]
OTHERS = ["plain", "会议", "Привет", "♪♪ ♪♪ 🎤", "Łukasz", "مرحبا a", "¿¡…!?", "<<>>{}|||~~~"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("repeats", [1, 500])
def test_unicode_is_read_with_no_notice(tmp_path, encoding, repeats):
    for text in WESTERN + OTHERS:
        (path := tmp_path / "a.txt").write_bytes((f"1\r\n{text}\r" * repeats).encode(encoding))
        assert read_text(path) == f"1\n{text}\n" * repeats


@pytest.mark.parametrize("text", WESTERN)
@pytest.mark.parametrize("before", [1, 5000])
def test_windows_1252_is_read_with_a_notice(tmp_path, text, before):
    text = "00:00:01,000 --> 00:00:02,000\n" * before + text
    (path := tmp_path / "a.txt").write_bytes(text.encode("cp1252"))
    with pytest.warns(UnicodeWarning, match="a.txt: is not Unicode, and was read as Windows-1252"):
        assert read_text(path) == text
