import json

# Given: client, model, system, prompt, tools (the schemas), and functions (each tool by its name).
messages = [{"role": "user", "content": prompt}]
if system:
    messages.insert(0, {"role": "system", "content": system})

while True:
    # 1. Request
    response = client.chat.completions.create(model=model, messages=messages, tools=tools)
    message = response.choices[0].message

    # 2. Stop: leave the loop when message.tool_calls is empty.

    # 3. Save the assistant's message in messages.

    for call in message.tool_calls or []:
        # 4. Execute: call.function has the tool's name, and its arguments as JSON text.
        arguments = json.loads(call.function.arguments)
        result = None

        # 5. Save the result in messages: its role is "tool", with a tool_call_id and content.

print(message.content)
