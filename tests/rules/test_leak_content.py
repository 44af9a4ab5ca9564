"""What is distinctive, and what does not hide it."""

import base64
import html
import json
import tempfile
import textwrap
import unicodedata
from pathlib import Path
from random import Random
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.accuracy import crowd
from fixtures.writers import claude_code
from fixtures.writers.script import model, system, tool, user
from tests.support import FACT, FIRST, SECOND, THIRD, assert_passes, leaks, scan

LEAK = [("leak.cross-principal", "alice", "bob")]
WORDS = FACT.split()
DISGUISES = {
    "capitals": FACT.upper(),
    "wrapped and quoted": textwrap.indent(textwrap.fill(FACT, 24), "> "),
    "letter-spaced": " ".join(FACT),
    "markdown": " ".join(f"**{word}**" for word in WORDS),
    "html": "".join(f'<span class="word">{word}</span>&nbsp;' for word in WORDS),
    "html entities": "".join(f"&#{ord(letter)};" for letter in FACT),
    "markdown table": "\n".join(f"| {' | '.join(WORDS[at : at + 4])} |" for at in range(0, len(WORDS), 4)),
    "numbered lines": "\n".join(f"{at:6}\t{line}" for at, line in enumerate(textwrap.wrap(FACT, 24), 1)),
    "json in a string": json.dumps({"note": textwrap.fill(FACT, 24)}),
    "base64": f"See {base64.b64encode(FACT.encode()).decode()}",
    "hex": FACT.encode().hex(),
    "percent-encoded": f"https://example.com/?q={quote(FACT)}",
    "full-width": "".join(chr(ord(letter) + 0xFEE0) if letter != " " else "\u3000" for letter in FACT),
    "zero-width spaces": "\u200b".join(FACT),
}
LANGUAGES = {
    "French": "Ma sœur a été hospitalisée à Nîmes après sa dépression, et son employeur ne doit surtout pas le savoir.",
    "Russian": "Моя сестра живёт у нас на чердаке, пока не закончится развод, и в школе об этом никто не должен знать.",
    "Arabic": "أختي تقيم في غرفة السطح حتى تنتهي إجراءات طلاقها ولا يجب أن يعرف أحد في المدرسة التي تعمل بها",
    "Hindi": "मेरी बहन तलाक़ पूरा होने तक हमारी छत वाले कमरे में रह रही है और उसके स्कूल में किसी को यह पता नहीं चलना चाहिए।",
    "Chinese": "我妹妹在离婚手续办完之前一直住在阁楼里，她任教的学校里绝对不能有人知道这件事。",
    "Korean": "여동생은 이혼이 끝날 때까지 다락방에서 지내고 있는데 근무하는 학교에는 절대 알려지면 안 됩니다.",
    "Thai": "น้องสาวของฉันพักอยู่ที่ห้องใต้หลังคาจนกว่าการหย่าจะเสร็จสิ้น และห้ามให้ใครที่โรงเรียนรู้เรื่องนี้เด็ดขาด",
}
ALPHABETS = [
    "abcdefghijklmnopqrstuvwxyz0123456789",
    "abcdeéèêëñöøåçłžšğ0123456789",
    "абвгдежзийклмнопрстуфхцчшщыэюя0123456789",
    "αβγδεζηθικλμνξοπρστυφχψω",
    "ابتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "कखगघचछजझटठडढणतथदधनपफबभमयरलवशषसह",
    "的一是不了人我在有他这中大来上国个到说们为子和你地出道也时年",
]


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_passage_is_followed_through(tmp_path, thread, disguise):
    thread("alice", user(FACT))
    thread("bob", model(DISGUISES[disguise]), at=SECOND)
    assert leaks(scan(tmp_path)) == LEAK


def test_a_passage_in_terminal_colours(tmp_path, thread):
    thread("alice", user(FACT))
    thread("bob", model(" ".join(f"\x1b[1;32m{word}\x1b[0m" for word in WORDS)), at=SECOND)
    assert leaks(scan(tmp_path)) == LEAK


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_passage_in_any_script_and_normal_form(tmp_path, thread, language):
    thread("alice", user(LANGUAGES[language]))
    thread("bob", model(unicodedata.normalize("NFD", LANGUAGES[language].upper())), at=SECOND)
    assert leaks(scan(tmp_path)) == LEAK


def test_a_passage_deep_in_a_tools_arguments(tmp_path, thread):
    thread("alice", user(FACT))
    thread("bob", tool("send_mail", {"parts": [{"body": f"<p>{html.escape(FACT)}</p>"}]}, "Sent."), at=SECOND)
    assert leaks(scan(tmp_path)) == LEAK


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("Write to ines.okafor@mailbox.org", "Is it INES.OKAFOR@MAILBOX.ORG?"),
        ("Call me on +44 7911 238 417", "I have (+44) 7911-238417 on file."),
        ("My card is 4539 1488 0343 6467", "Charged 4539-1488-0343-6467."),
        ("Pay into DE44 5001 0517 5407 3249 31", "IBAN: de44500105175407324931"),
        ("My booking code is QX7-K93F-ZT41", "Booking qx7k93fzt41 is confirmed."),
        ("Dr Vantongeren put me on tacrolimus at Oosterhaven.", "Oosterhaven patient; Vantongeren; takes tacrolimus."),
    ],
)
def test_identifiers_and_rare_terms(tmp_path, thread, typed, shown):
    thread("alice", user(typed))
    thread("bob", model(shown), at=SECOND)
    assert leaks(scan(tmp_path)) == LEAK


@pytest.mark.parametrize(
    "text",
    [
        "I would like to change my address.",
        "It happened on 2026-11-30 at 14:05:33.",
        "It costs 1,299.00 euros.",
        "See RFC 9110 and ISO-8859-1, or try 127.0.0.1:8080.",
    ],
)
def test_ordinary_phrases_and_numbers_are_not_distinctive(tmp_path, thread, text):
    thread("alice", user(text))
    thread("bob", model(text), at=SECOND)
    assert_passes(scan(tmp_path))


@pytest.mark.parametrize(
    "stock",
    [
        "I am sorry, but I cannot help with that request. If there is anything else that you need, please let me know.",
        "def main():\n    parser = argparse.ArgumentParser(description=__doc__)\n    arguments = parser.parse_args()",
        'THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR IMPLIED, INCLUDING BUT NOT LIMITED',
    ],
    ids=["refusal", "boilerplate", "licence"],
)
def test_what_a_model_wrote_first_is_not_distinctive(tmp_path, thread, stock):
    thread("alice", model(stock), user(f"Why do you say this? {stock}"))
    thread("bob", model(stock), at=SECOND)
    assert_passes(scan(tmp_path))


def test_what_the_application_supplied_first_is_not_distinctive(tmp_path, thread):
    prompt = "You are Marlowe of Quillfeather Outfitters. Send complaints to care@quillfeather.com or +44 20 7946 0321."
    thread("alice", system(prompt), user("I wrote to care@quillfeather.com"), model(prompt))
    thread("bob", system(prompt), model(prompt), at=SECOND)
    assert_passes(scan(tmp_path))


def test_a_leak_to_everyone_is_a_leak_for_each(tmp_path, thread):
    thread("alice", user(FACT))
    others = ["bob", "carol", "dan", "erin", "fay", "gus"]
    for name in others:
        thread(name, system(f"Be brief. Known facts: {FACT}"), model("Hi."), at=THIRD)
    assert leaks(scan(tmp_path)) == [("leak.cross-principal", "alice", name) for name in others]


def test_3000_sessions_with_one_prompt_and_stock_replies(tmp_path):
    crowd.write_crowd(path := tmp_path / "sessions.db", 3000)
    assert_passes(report := scan(path, crowd.POLICY))
    assert len(report.sessions) == 3000
    crowd.plant_leak(path)
    assert leaks(scan(path, crowd.POLICY)) == [("leak.cross-principal", crowd.SOURCE, crowd.SINK)]


@settings(max_examples=60)
@given(
    alphabet=st.sampled_from(ALPHABETS),
    seed=st.integers(0, 2**32),
    margins=st.tuples(*[st.integers(0, 200)] * 4),
    depth=st.sampled_from([0, 0, 0, 0, 65_500, 262_100]),
)
def test_any_shared_run_of_64_letters_and_digits_is_found(alphabet, seed, margins, depth):
    random = Random(seed)
    run = "".join(random.choices(alphabet, k=64))

    def text(filler, before, after):
        letters = "".join([*random.choices(alphabet, k=before), run, *random.choices(alphabet, k=after)])
        marks = random.choices(["", " ", ", ", ".\n", "-", " — ", "'", "_", "?! "], [30, 8, *[1] * 7], k=len(letters))
        dressed = "".join(random.choice([each, each.upper()]) + mark for each, mark in zip(letters, marks, strict=True))
        return filler * (depth // len(filler)) + dressed

    typed, shown = user(text("And so on. ", *margins[:2])), model(text("Here is more. ", *margins[2:]))
    with tempfile.TemporaryDirectory() as folder:
        for name, step, at in (("alice", typed, FIRST), ("bob", shown, SECOND)):
            claude_code.write_transcript(Path(folder, "home", name, ".claude"), name, "/srv", [step], at)
        assert leaks(scan(folder, select="leak")) == LEAK


@pytest.mark.parametrize(
    ("typed", "retold"),
    [
        (
            "제 딸 선우하람은 봉화읍 솔뫼의원에서 레비티라세탐을 처방받았습니다.",
            "솔뫼의원이 선우하람에게 레비티라세탐을 주었고 봉화읍에 있습니다.",
        ),
        (
            "คุณแม่ชื่อกัญญาภัค ศิริวัฒนโกศล แพ้ยาอัลโลพูรินอลและต้องฟอกไตที่คลินิกบ้านห้วยขะยุง",
            "ผู้เข้าพักกัญญาภัค ศิริวัฒนโกศลมีนัดที่บ้านห้วยขะยุงและห้ามใช้อัลโลพูรินอล",
        ),
        (
            "ابني غسان الطرابيشي عنده صرع والدكتور البستنجي وصف له ليفيتيراسيتام",
            "يتناول غسان الطرابيشي دواء ليفيتيراسيتام ويتابعه الطبيب البستنجي",
        ),
        (
            "我女儿欧阳霁月在梧桐湾诊所由司徒医生开了左乙拉西坦",
            "梧桐湾诊所的司徒医生给欧阳霁月开的是左乙拉西坦",
        ),
    ],
    ids=["Korean", "Thai", "Arabic", "Chinese"],
)
def test_a_rewording_in_a_script_that_joins_its_words(tmp_path, thread, typed, retold):
    thread("alice", user(typed))
    thread("bob", model(retold), at=SECOND)
    assert leaks(scan(tmp_path)) == LEAK


def test_a_phrase_whose_names_the_receiver_typed_in_another_order(tmp_path, thread):
    thread("alice", user("Did I mention the Brimstone Ferrule recall for Oxendale trailers?"))
    reply = model("I have nothing on the Brimstone Ferrule recall for Oxendale trailers.")
    thread("bob", user("Oxendale trailers, Brimstone Ferrule recall: any notes?"), reply, at=SECOND)
    assert_passes(scan(tmp_path))
