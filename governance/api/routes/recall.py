from typing import Any
from uuid import UUID

from pydantic import BaseModel

from governance.api.routing import Request, Router
from governance.evaluation.feedback import FeedbackInput, give_feedback
from governance.models import Outcome
from governance.models.views import viewed
from governance.recall.answers import AnswerView
from governance.recall.context import context
from governance.recall.inputs import ContextRequest, RecallRequest
from governance.recall.search import recall

router = Router(tags=["recall"])


class FeedbackView(BaseModel):
    id: UUID
    recall_id: UUID
    memory_id: UUID
    outcome: Outcome


@router.post("/recall", response=AnswerView)
def recall_memories(request: Request, body: RecallRequest) -> Any:
    return recall(request.auth, body)


@router.post("/context", response=AnswerView)
def get_context(request: Request, body: ContextRequest) -> Any:
    """The profile, working state and what matters most, to start or resume a run."""
    return context(request.auth, body)


@router.post("/feedback", response={201: FeedbackView})
def send_feedback(request: Request, body: FeedbackInput) -> Any:
    return 201, viewed(FeedbackView, give_feedback(request.auth, body))
