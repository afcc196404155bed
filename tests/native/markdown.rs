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

#[test]
fn korean_text_keeps_its_emphasis_its_tildes_and_its_dates() {
    for (text, expected) in [
        ("**35%**입니다", "<strong>35%</strong>입니다"),
        ("기온은**\"영하\"**이고 *5°*로", "기온은<strong>\"영하\"</strong>이고 <em>5°</em>로"),
        ("**서울(Seoul)**은 ~~(옛)~~값", "<strong>서울(Seoul)</strong>은 <del>(옛)</del>값"),
        ("**晴れ。**です", "<strong>晴れ。</strong>です"),
        ("`a%**입` \\*가\\*", "<code>a%**입</code> *가*"),
        ("가격*(1+세율)*수량", "가격*(1+세율)*수량"),
        ("(2+3)*가격*2", "(2+3)*가격*2"),
        ("~5도에서 10도~", "~5도에서 10도~"),
        ("5~~10도, 20~~ 30도", "5~~10도, 20~~ 30도"),
        ("2027. 1. 5. 맑음", "2027. 1. 5. 맑음"),
        ("27. 1. 5.(화)", "27. 1. 5.(화)"),
        ("5. 1. 2027", "5. 1. 2027"),
    ] {
        assert_eq!(to_html(text), format!("<p>{expected}</p>\n"));
    }
    assert_eq!(to_html("1. 3.5도\n2. 2027. 1. 5."), "<ol>\n<li>3.5도</li>\n<li>2027. 1. 5.</li>\n</ol>\n");
    assert!(to_html("[a](https://a.example/*가)").contains("href=\"https://a.example/*%EA%B0%80\""));
}

#[test]
fn a_small_text_gives_a_small_page() {
    let table = |cell: &str, rows| {
        format!("{}|\n{}|\n{}", "|a".repeat(500), "|-".repeat(500), format!("{cell}\n").repeat(rows))
    };
    let ragged = table("|b", 500);
    for text in [
        ragged.clone(),
        ragged.replace('\n', "\r"),
        ragged.lines().map(|line| format!("> {line}\n")).collect(),
        format!("{ragged}\n").repeat(20),
        format!("[a]: https://a.example/{}\n\n{}", "가".repeat(300), "[a] ".repeat(300)),
    ] {
        let html = to_html(&text);
        assert!(html.len() < 40 * text.len(), "{} bytes from {}", html.len(), text.len());
    }
    assert_eq!(to_html(&ragged).matches("|b").count(), 500);
    assert_eq!(to_html(&table(&"|b".repeat(500), 20)).matches("<td>").count(), 10_000);
    assert_eq!(to_html("|a|b|c|\n|-|-|-|\n|1|\n|2|").matches("<td>").count(), 6);
}

#[test]
fn products_hidden_names_and_labelled_lines_lose_nothing() {
    for text in [
        "단가*수량은 1,000원*3개",
        "SUM(price*count*2)",
        "김*수, 이*희",
        "홍**, 박**",
        "[답]: 42",
        "[출처]: https://a.example/b",
    ] {
        assert_eq!(to_html(text), format!("<p>{text}</p>\n"));
    }
    assert_eq!(to_html("값은***중요***"), "<p>값은<em><strong>중요</strong></em></p>\n");
}
