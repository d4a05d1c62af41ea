import pytest

import l2sim
from l2sim.accents.languages import load_profile
from l2sim.accents.speaker import Edit


def table(tmp_path, **speakers):
    """Each speaker says `m` as the given phone, which no built-in language would suggest."""
    rows = [
        f"{name},my moon,m ay m uw n,{phone} ay {phone} uw n" for name, phone in speakers.items() for _ in range(60)
    ]
    (tmp_path / "heard.csv").write_text("\n".join(["speaker,text,canonical,realized", *rows]))
    return tmp_path / "heard.csv"


@pytest.mark.parametrize("l1", ["polish", "japanese", "korean"])
def test_a_new_profile_reads_back(tmp_path, l1):
    l2sim.new_profile(l1, tmp_path / "a.toml")
    assert load_profile(tmp_path / "a.toml").model_dump() == load_profile(l1).model_dump()
    with pytest.raises(l2sim.L2simError, match="already exists"):
        l2sim.new_profile(l1, tmp_path / "a.toml")


def test_a_profile_from_phones():
    check = l2sim.check_profile(l2sim.new_profile("Tiny", inventory="p t k s m n a i u"))
    assert (check.name, check.basis, check.missing["θ"]) == ("tiny", "inventory", {"s": 1})


def test_fitting_learns_the_speakers_errors(tmp_path):
    data = table(tmp_path, a="z", b="z")
    l2sim.fit_profile(data, "polish", tmp_path / "fitted.toml")
    said = [line.phones[0] for line in l2sim.accent(["meet"] * 40, tmp_path / "fitted.toml")]
    assert said.count(Edit("m", "z")) > 15
    assert (
        l2sim.check_profile(tmp_path / "fitted.toml", data).overlap
        > 0.7
        > 0.1
        > l2sim.check_profile("polish", data).overlap
    )


def test_the_check_holds_each_speaker_out(tmp_path):
    data = table(tmp_path, a="z", b="k")
    assert l2sim.check_profile(l2sim.fit_profile(data, "polish"), data).overlap < 0.05


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("colour = 1", "colour: unknown key"),
        ('[errors]\n"θ" = { s = 0.7, t = 0.7 }', "more than 1"),
        ("[errors]\nQ = { s = 0.7 }", "'Q' is not one of the English phones"),
        ("[rhythm]\npace = 9", "rhythm.pace"),
        ('Name = "y"', "'Name' is given twice"),
        ("name =", "not a TOML profile"),
    ],
)
def test_a_faulty_profile_names_its_fault(tmp_path, text, cause):
    (tmp_path / "a.toml").write_text(f'name = "x"\ninventory = "p a"\n{text}')
    with pytest.raises(l2sim.L2simError, match=cause):
        l2sim.check_profile(tmp_path / "a.toml")


def test_a_profile_as_people_type_it(tmp_path):
    clean = (
        'name = "é"\ninventory = "p t s a"\nerror_scale = 2\n'
        '[errors]\n"θ coda" = { s = 0.5 }\n[rhythm]\ntiming = "mora"'
    )
    typed = (
        '\ufeff# Mine\r\n\r\n Name = " E\u0301 "\r\nINVENTORY = "p, t;\ts a "\r\nError-Scale = 2\r\n'
        '[Errors]\r\n" θ  Coda" = { s = 0.5 }\r\n[ Rhythm ]\r\nTiming = "Mora"\r\n'
    )
    for name, text in (("a.toml", clean), ("mon café.TOML", typed)):
        (tmp_path / name).write_bytes(text.encode())
    assert load_profile(str(tmp_path / "mon café.TOML")) == load_profile(tmp_path / "a.toml")
