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
