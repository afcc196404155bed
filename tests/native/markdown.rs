//! Answers render as Markdown, and stay inert.

use glassloop::markdown::to_html;

#[test]
fn markdown_renders() {
    assert_eq!(to_html("**a** `b`\nc"), "<p><strong>a</strong> <code>b</code><br />\nc</p>\n");
    assert!(to_html("|a|\n|-|\n|1|").contains("<td>1</td>"));
    assert_eq!(to_html("2*3*4 and 2**3**2"), "<p>2*3*4 and 2**3**2</p>\n");
}

#[test]
fn markup_scripts_and_images_do_nothing() {
    assert_eq!(to_html("a <img src=x onerror=alert(1)>"), "<p>a &lt;img src=x onerror=alert(1)&gt;</p>\n");
    assert!(!to_html("<script>\nalert(1)\n</script>").contains("<script"));
    for link in [
        "[a](javascript:alert(1))",
        "[a](JaVa&#115;cript:x)",
        "[a](data:text/html,x)",
        "[a](//b.example)",
        "![a](x.png)",
    ] {
        assert_eq!(to_html(link), "<p>a</p>\n");
    }
    assert_eq!(
        to_html("![a](https://b.example/c.png)"),
        "<p><a target=\"_blank\" rel=\"noopener noreferrer\" href=\"https://b.example/c.png\">a</a></p>\n"
    );
    assert_eq!(to_html(&format!("{} a", ">".repeat(5000))).matches("<blockquote>").count(), 32);
}

#[test]
fn text_that_skips_the_parser_would_have_come_out_the_same() {
    let (mut random, letters): (_, Vec<char>) =
        (fastrand::Rng::with_seed(8), "ab1. #-+=|!()]:*_`[<&~\\\n".chars().collect());
    let texts = (0..5000).map(|_| (0..8).map(|_| random.choice(&letters).unwrap()).collect::<String>());
    let plain = texts.filter(|text| glassloop::markdown::is_plain(text));
    assert!(plain.inspect(|text| assert_eq!(to_html(text), format!("<p>{}</p>\n", text.trim()))).count() > 10);
}
