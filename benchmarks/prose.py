"""Random English sentences and code, varied enough that two users never share a passage by chance.

Each word adds about one bit for each of its letters, so a run of 64 letters has some 2**60 forms.
"""

from random import Random

WORDS = {
    "noun": """
        account address agent amount answer appointment balance basket battery bill blanket booking box branch budget
        building cabinet cable café calendar camera card carpet cart chair change charge choice claim clock colour
        company contract copy corner cost country courier cover credit cupboard curtain customer damage date deadline
        delivery deposit desk detail device discount display document door drawer driver engine entry error estimate
        event family fee file filter floor folder form frame friend garage garden gift guide handle holiday hotel house
        invoice item journey kitchen label lamp letter limit list lock machine manager manual meeting member message
        mirror mistake month morning neighbour network note notice number offer office option order owner package page
        panel parcel partner payment phone photo picture plan policy price printer problem product profile project
        quote reason receipt record refund reminder repair report request result review room route sample schedule
        screen seat service shelf shipment shop size sofa station store street summary supplier switch table team
        ticket total train trip update van voucher wall warehouse warranty week window""",
    "adjective": """
        annual available basic black blue brief bright broken careful cheap clean clear closed cold common complete
        correct current daily damaged dark different direct double early empty entire exact expensive extra faulty
        final first flat foreign free fresh full general green grey heavy helpful important large last late light local
        long loose main missing modern monthly narrow new next normal old open original other partial plain previous
        proper quick quiet recent red regular round same second separate short similar simple single slow small soft
        spare special standard steady strong tall urgent usual valid warm weekly white whole wide wooden wrong""",
    "verb": """
        accept add adjust approve arrange attach book bring build buy call cancel carry change check choose clean close
        collect compare complete confirm copy correct count cover create deliver describe discuss drop email examine
        exchange expect explain extend fetch fill find finish fit fix follow forward handle hold include inspect install
        join keep label leave list load lower mark match measure mention merge move need notice offer open order pack
        paint pay pick place plan post prefer prepare print raise reach read receive record reduce remove renew repair
        replace report request reserve return review save scan select sell send share ship show sign sort split start
        store submit suggest swap take test track transfer try update upgrade use verify view want watch weigh wrap""",
    "the": "the the the a my your our their this that every each one another",
    "subject": "I we you they",
    "modal": "can could will would should might must may can’t won't didn't",
    "preposition": "for with from in on at near after before under without about behind beside into",
    "link": "and but because so if when although unless while once",
}
CHOICES = {kind: words.split() for kind, words in WORDS.items()}
CLAUSES = [
    clause.split()
    for clause in (
        "subject modal verb the adjective noun",
        "subject modal verb the noun preposition the noun",
        "the adjective noun modal verb the noun noun",
        "the noun preposition the adjective noun modal verb the noun",
        "subject verb the noun noun preposition the adjective noun",
    )
]


def word(random: Random, kind: str = "noun") -> str:
    return random.choice(CHOICES[kind])


def sentence(random: Random) -> str:
    clauses = [" ".join(word(random, kind) for kind in random.choice(CLAUSES)) for _ in range(random.randint(1, 2))]
    text = f", {word(random, 'link')} ".join(clauses)
    return text[0].upper() + text[1:] + random.choice("....?")


def paragraph(random: Random, fewest: int, most: int) -> str:
    return " ".join(sentence(random) for _ in range(random.randint(fewest, most)))


def name(random: Random) -> str:
    return f"{word(random, 'adjective')}_{word(random)}"


def function(random: Random) -> str:
    """A Python function that nobody has written before."""
    names = [name(random), name(random)]
    lines = [f"def {word(random, 'verb')}_{name(random)}({', '.join(names)}):", f'    """{sentence(random)}"""']
    for _ in range(random.randint(2, 10)):
        call = f"{random.choice(names)}.{word(random, 'verb')}({word(random)}={random.randint(0, 999)})"
        names.append(name(random))
        lines.append(f"    {names[-1]} = {call}")
    return "\n".join([*lines, f"    return {names[-1]}\n"])
