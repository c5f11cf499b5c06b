"""Whether two memories of one scope conflict, repeat each other, or can stand together."""

from governance.inference.judge.gate import worth_judging
from governance.inference.judge.llm import judge_with_llm
from governance.inference.judge.local import judge
from governance.inference.judge.verdict import Relation, Verdict

__all__ = ["Relation", "Verdict", "judge", "judge_with_llm", "worth_judging"]
