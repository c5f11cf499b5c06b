"""An agent that learns in one conversation and recalls in the next. Set MEMORY_ADMIN_URL and MEMORY_ADMIN_KEY.

The model is scripted, so no OpenAI key is needed. Remove `model=` to use a real one.
"""

from agents import Agent, RunConfig, Runner
from agents.testing import ScriptedModel, assistant_message, function_call

from memory_admin.client import Client, Driver
from memory_admin.client.openai_agents import AgentMemory

client = Client()
model = ScriptedModel(
    [
        [function_call("remember", {"text": "Ana likes sushi"}, call_id="1")],
        [assistant_message("Noted.")],
        [assistant_message("Let me think.")],
    ]
)

for prompt in ("I like sushi", "What should I have for dinner?"):
    memory = AgentMemory(Driver(client, "user:ana"))
    agent = Agent(name="Assistant", instructions="Be brief.", tools=[*memory.tools], model=model)
    config = RunConfig(call_model_input_filter=memory.recall, tracing_disabled=True)
    Runner.run_sync(agent, prompt, hooks=memory, run_config=config)

print(model.calls[-1].system_instructions)
