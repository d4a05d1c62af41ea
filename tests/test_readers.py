import pytest

from l2sim.corpus.annotations import read_annotations
from l2sim.corpus.tables import read_table
from l2sim.corpus.texts import read_lexicon, read_lines
from l2sim.runtime.errors import InputError


def saved(tmp_path, text, name="file.csv", encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return tmp_path / name


@pytest.mark.parametrize(
    "text",
    [
        'id,text\n007,"Yes, ""no"""\n',
        '\ufeff ID ; Text \r\n\r\n007;"Yes, ""no"""\r\n;\r\n',
        'My list, 2026\n\nid\ttext\n007\tYes, "no"\n',
        '"id","text",\r007, "Yes, ""no""",\r',
        '{"ID": "007", "text": "Yes, \\"no\\""}\n\n',
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    rows = read_table(saved(tmp_path, text), ["id", "text"])
    assert [(row["id"], row["text"]) for row in rows] == [("007", 'Yes, "no"')]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,text\n1,Yes, no\n", "row 2: 3 cells"),
        ('id,text\n1,"open\n2,b\n', "unbalanced quotes"),
        ("id,words\n1,a\n", "no header"),
        ("id,text,text\n1,a,b\n", "twice"),
        ('{"id": 1\n', "row 1: not JSON"),
    ],
)
def test_ambiguous_tables_name_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_table(saved(tmp_path, text), ["id", "text"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "\ufeff one \r\n\r\ntwo,  2\r\n"),
        ("a.txt", "My list\nNo\tWord\n1\tone\n2\ttwo, 2\n"),
        ("a.csv", 'Word;note\none;x\n"two, 2";y'),
        ("a.csv", 'one\n"two, 2"\n'),
    ],
)
def test_word_lists(tmp_path, name, text):
    assert [line.text for line in read_lines(saved(tmp_path, text, name))] == ["one", "two, 2"]


def test_a_word_list_never_loses_or_merges_cells_silently(tmp_path):
    assert [line.text for line in read_lines(saved(tmp_path, "My list\nword\nthink\nword\n"))] == ["think", "word"]
    with pytest.raises(InputError, match="a header or an item"):
        read_lines(saved(tmp_path, "think\nword\nvery\n"))
    with pytest.raises(InputError, match="add a header"):
        read_lines(saved(tmp_path, "id,stimulus\n1,Hello\n"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["café", "It’s £5 – “naïve”, José…", "plain"])
def test_text_as_excel_and_notepad_save_it(tmp_path, text, encoding):
    assert [line.text for line in read_lines(saved(tmp_path, f"{text}\r\n", "a.txt", encoding))] == [text]


@pytest.mark.parametrize("content", ["Привет, мир".encode("cp1251"), "café é".encode() + b"\xe9", b"RIFF\0\0\1\0\0\0x"])
def test_another_encoding_is_named(tmp_path, content):
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read_lines(tmp_path / "a.txt")


def test_a_quote_in_a_tsv_may_hold_a_line_break_but_never_swallows_a_row(tmp_path):
    text = 'id\ttext\n1\t"One\nand ""two"""\n2\t"Open, she said.\n3\tShut."\n'
    rows = read_table(saved(tmp_path, text, "a.tsv"), ["id"])
    assert [(row.number, row["text"]) for row in rows] == [
        (2, 'One\nand "two"'),
        (4, '"Open, she said.'),
        (5, 'Shut."'),
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'Hello.\nGo on.\n"Words, however, matter."\n'),
        ("a.json", '{"text": "Hello."}\n{"text": "Go on."}\n{"text": "Words, however, matter.", "duration": 1}'),
        ("a.txt", '[{"sentence": "Hello."}, {"sentence": "Go on."}, {"sentence": "Words, however, matter."}]'),
    ],
)
def test_a_list_of_sentences_gives_its_sentences_and_nothing_else(tmp_path, name, text):
    lines = read_lines(saved(tmp_path, text, name))
    assert [line.text for line in lines] == ["Hello.", "Go on.", "Words, however, matter."]


@pytest.mark.parametrize(
    "text",
    [
        "word,phones\nZed,Z EH1 D\n",
        "Zed\tzɛd\n",
        ";;; a comment\nZED  Z EH1 D\nZED(2)  Z IY1\n",
        "Lexicon\nPhones;Word\n/ˈzɛd/;zed\n",
    ],
)
def test_lexicons(tmp_path, text):
    assert read_lexicon(saved(tmp_path, text))["zed"] == (("z", "ɛ", "d"), (0, 1, 0))


def test_lexicon_spellings_and_faults(tmp_path):
    assert set(read_lexicon(saved(tmp_path, "word,phones,accepted spellings\nzed,zɛd,zedd|Zeb"))) == {
        "zed",
        "zedd",
        "zeb",
    }
    with pytest.raises(InputError, match="row 2: 'QQ' is not an ARPAbet phone"):
        read_lexicon(saved(tmp_path, "a,EY1\nb,B QQ\n"))
    with pytest.raises(InputError, match="row 2: 'A' already"):
        read_lexicon(saved(tmp_path, "a,EY1\nA,AH0\n"))


TEXTGRID = """File type = "ooTextFile"
Object class = "TextGrid"

0\n4\n<exists>\n2
"IntervalTier"\n"words"\n0\n4\n1\n0\n4\n"thin"
"IntervalTier"\n"phones"\n0\n4\n4\n0\n1\n"TH, S, s"\n1\n2\n"IH1"\n2\n3\n"N"\n3\n4\n"sil,AH,a"
"""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", "text\tcanonical\tperceived\nthin\tsil th ih n -\tsil s ih n ah\n"),
        ("a.csv", "Text,Canonical,Realised\nthin,θ ɪ n,s ɪ n ʌ\n"),
        ("a.TextGrid", TEXTGRID),
    ],
)
def test_annotations(tmp_path, name, text):
    [annotation] = read_annotations(saved(tmp_path, text, name))
    assert annotation.changes == (("θ", "s"), ("ɪ", "ɪ"), ("n", "n"), (None, "ʌ"))
    assert annotation.utterance.text == "thin"
