"""What is in the data folder's files, on a real server."""

from tests.cast import CARD


def files_with(server, *needles):
    contents = {path: path.read_bytes().lower() for path in server.home.rglob("*") if is_lasting(path)}
    contents[server.log] = server.log.read_bytes().lower()
    return [
        path.name for path, content in contents.items() if any(each.lower().encode() in content for each in needles)
    ]


def is_lasting(path):
    return path.is_file() and "broker" not in path.parts and not path.name.startswith(".")


def test_a_raw_card_number_reaches_no_file(server, served):
    with served.api("reviewer") as api:
        fields = {"tags": [CARD], "metadata": {"card": int(CARD.replace(" ", ""))}, "episode": CARD}
        memory = api.post("/memories", json={"text": f"Charge {CARD}", "scope": "user:ana", **fields}).json()
        api.post("/recall", json={"query": CARD, "scopes": ["user:ana"]}).raise_for_status()
        said = [{"role": "user", "content": f"My card is {CARD}."}]
        api.post("/retain", json={"scope": "user:ana", "episode": "chat", "messages": said}).raise_for_status()
        api.post(f"/memories/{memory['id']}/suppress", json={"reason": f"Has {CARD}"}).raise_for_status()
    served.wait_for_jobs()

    assert files_with(server, CARD, CARD.replace(" ", "")) == []


def test_after_an_erasure_its_canary_is_in_no_byte(server, served):
    with served.api("admin") as api:
        items = [
            {"text": f"{word} visited stall {n}. " * (1 + n % 7), "scope": f"user:{word}", "type": "episodic"}
            for n in range(60)
            for word in ("Quixotrope", "Keepworthy")
        ]
        api.post("/memories/batch", json={"items": items}).raise_for_status()
        api.post("/recall", json={"query": "Quixotrope stall", "scopes": ["user:Quixotrope"]}).raise_for_status()
        erasure = api.post("/erasures", json={"scope": "user:Quixotrope", "reason": "asked"}).json()
        served.wait_for_jobs()
        receipt = api.get(f"/erasures/{erasure['id']}").json()["receipt"]

    assert receipt["counts"]["memories"] == 60
    assert files_with(server, "Quixotrope") == []
    assert bool(files_with(server, "Keepworthy")) == receipt["files_scrubbed"]
