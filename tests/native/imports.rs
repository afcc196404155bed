//! Conversations that are pasted in from a notebook.

use crate::support::*;
use glassloop::insight::transcript;
use glassloop::run::{Run, State};

#[test]
fn messages_open_from_json_and_as_a_notebook_prints_them() {
    let printed = r#"messages = [{'role': 'system', 'content': "It's\xa0fine"}, {'role': 'user', 'content': 'Go.'},
        ChatCompletionMessage(content=None, refusal=None, role='assistant', annotations=[], tool_calls=[
            ChatCompletionMessageToolCall(id='a', function=Function(arguments='{"expression":"6*7"}', name='calculate'), type='function')]),
        {'role': 'tool', 'tool_call_id': 'a', 'content': '42'}, {'role': 'assistant', 'content': 'Done.'},]"#;
    let run = Run::from_messages(0, printed).unwrap();
    assert_eq!(
        (run.state(), contents(&run)),
        (State::Answered, ["It's\u{a0}fine", "Go.", "", "42", "Done."].map(String::from).to_vec())
    );
    assert_eq!(
        transcript::lines(&Run::from_messages(0, &format!("Out[3]: {}", run.next_body())).unwrap()),
        transcript::lines(&run)
    );
    for (text, cause) in [
        ("hello", "no list"),
        ("[1]", "Message 1 needs"),
        ("[{'role': 'user', 'parts': [{'text': 'Go.'}]}]", "Message 1 has no text"),
        (&printed.replace("'tool_call_id': 'a', ", ""), "no waiting call has"),
        ("[{'role': x}]", "neither JSON"),
    ] {
        assert!(Run::from_messages(0, text).is_err_and(|error| error.contains(cause)), "{text}");
    }
    let mut random = fastrand::Rng::with_seed(10);
    assert!(
        (0..500)
            .filter(|_| Run::from_messages(0, &String::from_utf8_lossy(&mangle(&mut random, printed))).is_ok())
            .count()
            > 5
    );
}

fn sample(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/conversations/{name}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn each_librarys_messages_give_the_same_call_and_result() {
    let ask = "{'role': 'user', 'content': 'How many pears are left?'}";
    let answer = "{'role': 'assistant', 'content': 'There are 14.'}";
    let mut random = fastrand::Rng::with_seed(11);
    for text in [
        sample("anthropic-blocks"),
        sample("langchain-messages"),
        format!("[3]: {}", sample("anthropic-blocks")),
        format!("In [3]: result['messages'][-4:]\nOut[3]:\n{{'messages': {}}}", sample("langchain-messages")),
        sample("langchain-messages").trim().trim_matches(['[', ']']).replace("),\n", ")\n"),
        format!(
            "[{ask}, ResponseReasoningItem(id='r', summary=[], type='reasoning'),
            ResponseFunctionToolCall(arguments='{{\"fruit\": \"pear\"}}', call_id='a', name='stock', type='function_call'),
            {{'type': 'function_call_output', 'call_id': 'a', 'output': '14'}}, {answer}]"
        ),
        format!(
            "[{ask}, {{'role': <Role.AI: 'assistant'>, 'content': None,
            'function_call': {{'name': 'stock', 'arguments': ('{{\"fruit\": ' '\"pear\"}}')}}}},
            {{'role': 'function', 'name': 'stock', 'content': 14}}, {answer}]"
        ),
        r#"[("human", "How many pears are left?"),
            {"type": "ai", "data": {"content": [{"type": "tool_use", "id": "a", "name": "stock", "input": {"fruit": "pear"}}],
                "tool_calls": [{"name": "stock", "args": {"fruit": "pear"}, "id": "a"}]}},
            {"type": "tool", "content": [{"type": "text", "text": "14"}], "tool_call_id": "a"}, AIMessage("There are 14.")]"#
            .into(),
    ] {
        let mut run = Run::from_messages(0, &text).unwrap_or_else(|reason| panic!("{reason} {text}"));
        assert_eq!(contents(&run), ["How many pears are left?", "", "14", "There are 14."], "{text}");
        run.say(0, "Thanks.").unwrap();
        let sent = sent_calls("openai-chat", &run.next_body());
        assert_eq!((sent.len(), &*sent[0].name, &sent[0].arguments["fruit"]), (1, "stock", &"pear".into()));
        for _ in 0..100 {
            Run::from_messages(0, &String::from_utf8_lossy(&mangle(&mut random, &text))).ok();
        }
    }
}

#[test]
fn wrapped_strings_a_separate_system_prompt_and_pictures_are_kept() {
    assert_eq!(
        contents(&Run::from_messages(0, &sample("pprint")).unwrap()),
        [
            "You help in a fruit shop. Use a tool for anything that you cannot know, and answer in one short sentence.",
            "How many pears are left?",
            "Fourteen."
        ]
    );
    let request = r#"{"system": "Be brief.", "messages": [{"role": "user", "content":
        [{"type": "image", "source": {}}, {"type": "text", "text": "\ubc30 \ud83c\udf50?"}]}]}"#;
    assert_eq!(contents(&Run::from_messages(0, request).unwrap()), ["Be brief.", "[image]\n배 🍐?"]);
}

#[test]
fn of_several_lists_none_is_dropped() {
    let two = sample("two-lists");
    let bare = two.replace("{\"messages\": ", "").replace("]}", "]");
    for text in [two.clone(), bare.replace('\n', "\n[4]: "), format!("[{}]", two.replace('\n', ","))] {
        let lists = Run::lists_in(&text).unwrap();
        assert_eq!(
            Vec::from_iter(lists.iter().map(|(title, _)| title)),
            ["Pears? (2 messages)", "Plums? (2 messages)"]
        );
        assert_eq!(contents(&Run::from_list(0, &lists[1].1).unwrap()), ["Plums?", "Nine."]);
        assert_eq!(Run::from_messages(0, &text).err().unwrap(), "It holds 2 lists. Choose one.");
    }
    assert!(Run::lists_in(&two[..two.len() - 5]).unwrap_err().starts_with("What starts in line 2 is neither JSON"));
}
