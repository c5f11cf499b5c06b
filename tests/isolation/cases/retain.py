from tests.isolation.world import USERS, Scoped

TRANSCRIPT = {"scope": "user:ana", "episode": "chat", "messages": [{"role": "user", "content": "I own a canoe."}]}

CASES = {"POST api:retain_transcript": Scoped(USERS, body=lambda ids: TRANSCRIPT | {"wait": True})}
