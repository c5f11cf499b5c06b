"""Memory for the OpenAI Agents SDK. Needs the extra `openai-agents`."""

from typing import Any

from agents import Agent, AgentHookContext, FunctionTool, RunHooks
from agents.run_config import CallModelData, ModelInputData
from agents.tool_context import ToolContext

from memory_admin.client.asynchronous import awaitable
from memory_admin.client.driver import Driver
from memory_admin.client.middleware import Middleware, Role
from memory_admin.client.tools import Tool


class AgentMemory(RunHooks[Any]):
    """Pass it as a run's `hooks` to retain, its `recall` as `call_model_input_filter`, and its `tools` to an agent.

    The conversation's log stays in whichever `Session` the application uses, and the card is never saved there.
    """

    def __init__(self, driver: Driver, role: Role = "recall+retain") -> None:
        self.middleware = Middleware(driver, role)
        self.tools = [_function_tool(driver, tool) for tool in driver.tools]

    async def recall(self, call: CallModelData[Any]) -> ModelInputData:
        card = await awaitable(self.middleware.card_for)(call.model_data.input)
        instructions = "\n\n".join(part for part in (call.model_data.instructions, card) if part)
        return ModelInputData(input=call.model_data.input, instructions=instructions or None)

    async def on_agent_end(self, context: AgentHookContext[Any], agent: Agent[Any], output: Any) -> None:
        await awaitable(self.middleware.after)(context.turn_input, output)


def _function_tool(driver: Driver, tool: Tool) -> FunctionTool:
    async def invoke(context: ToolContext[Any], arguments: str) -> str:
        return await awaitable(driver.call_tool)(tool.name, arguments)

    # A strict schema would make every optional field required.
    return FunctionTool(tool.name, tool.description, tool.schema, invoke, strict_json_schema=False)
