"""Putting another model's cosines on the scale that recall's threshold was set for.

Many models give any two texts a cosine of 0.7 or more, since all their vectors share one large part. Taking that
part away, until unrelated texts score as they do with the default model, lets one threshold serve for all.
"""

from functools import cache

import numpy as np

from governance.inference.embedder import Vector, default_encoder

# A question and a statement on each of many subjects. Only pairs from different lines are compared.
_SUBJECTS = [
    ("What food does she avoid?", "Priya is allergic to peanuts and never eats shellfish."),
    ("How do I deploy the service?", "To release, merge to main and wait for the pipeline to go green."),
    ("Where does he live now?", "Tom moved to a flat in Leeds last spring."),
    ("When is the invoice due?", "Suppliers are paid within thirty days of billing."),
    ("What pets do they have?", "We adopted a grey kitten called Smoke, and she's adorable!"),
    ("Which seat should I book?", "I always want the aisle on long flights."),
    ("Why did the database crash?", "The replica ran out of disk space at 03:12 because logs were not rotated."),
    ("Does he play an instrument?", "I've been learning the cello for two years."),
    ("refund policy", "Customers may return unused goods with a receipt."),
    ("Who leads the marketing team?", "Elena took over brand and advertising in March 2021."),
    ("What medicine is prescribed?", "The doctor raised the dose to 20 mg each morning."),
    ("How did the match go?", "Wow, we won three to one after extra time!"),
    ("What is growing in the garden?", "The tomatoes need watering every evening in summer."),
    ("Can the contract be ended early?", "Either party may terminate on ninety days' written notice."),
    ("What did Sam study?", "Sam has a degree in marine biology."),
    ("How should replies be worded?", "Keep answers short, and leave out the emoji."),
    ("Is the car working?", "The mechanic replaced the brake pads and the battery."),
    ("What novel was she reading?", "I just finished a detective story set in Venice, and loved it."),
    ("wifi keeps dropping", "Restart the router, then update its firmware."),
    ("When is the wedding?", "My sister is getting married on 14 June."),
    ("How tall is the mountain?", "The summit stands 4,808 metres above the sea."),
    ("What time is the stand-up?", "The daily meeting starts at half past nine."),
    ("How are the savings invested?", "Most of the pension is in index funds and bonds."),
    ("What does the function return?", "parse_config() raises KeyError when a section is missing."),
    ("Will it rain tomorrow?", "A storm is expected along the coast overnight."),
    ("How is bread made?", "Knead the dough, let it rise for an hour, and bake until brown."),
    ("Who won the election?", "Parliament passed the bill by a narrow majority."),
    ("What are the kids doing?", "Thanks for asking! They started at a new school and seem happy."),
    ("What size does he wear?", "He ordered a blue wool jacket in medium."),
    ("Where is the shipment?", "The container cleared customs in Rotterdam on Tuesday."),
    ("Why did the empire fall?", "Rome was sacked by the Visigoths in the fifth century."),
    ("What has Maya painted?", "Here is a watercolour of the harbour at sunset."),
]
SENTENCES = [question for question, _ in _SUBJECTS] + [statement for _, statement in _SUBJECTS]

_HIGH = 0.95  # noise comes from the best chance matches, not from the usual ones
_SHARES = np.linspace(0, 1, 101, dtype=np.float32)


def unit(vectors: Vector) -> Vector:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def chance_cosine(vectors: Vector) -> float:
    """How alike unrelated questions and statements can look, given the vectors of SENTENCES."""
    questions, statements = np.split(unit(vectors), 2)
    cosines = questions @ statements.T
    return float(np.quantile(cosines[~np.eye(len(cosines), dtype=bool)], _HIGH))


@cache
def _default_chance() -> float:
    return chance_cosine(np.array([each.vector for each in default_encoder().encode_all(SENTENCES)]))


def shared_part(vectors: Vector) -> Vector:
    """What to take from each of a model's unit vectors, given those of SENTENCES."""
    mean = vectors.mean(axis=0)
    enough = (share for share in _SHARES if chance_cosine(vectors - share * mean) <= _default_chance())
    return next(enough, _SHARES[-1]) * mean
