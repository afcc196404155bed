//! Rows that sum up others are left out, and rows that only look like them are not.

use crate::ask;
use serde_json::json;

const BRANCHES: &str = "서울,10,45000\n부산,20,110000\n대구,5,35000\n";

#[test]
fn a_total_is_left_out_wherever_it_stands_and_whatever_it_is_called() {
    let labels = [
        "합계",
        "합 계",
        "총계",
        "소계",
        "계",
        "전체",
        "전국",
        "총합계",
        "[합계]",
        "합계(원)",
        "1분기 합계",
        "지점합계",
        "총 합계 3건",
        "총 3건",
        "2025년 3월 1일부터 3월 31일까지의 모든 거래 합계",
        "총 매출",
        "TOTAL",
        "Total:",
        "Grand Total",
        "Sub-total",
        "Sum",
        "All",
        "All branches",
        "Total sales",
        "",
    ];
    for label in labels {
        let total = format!("{label},35,\"190,000\"\n");
        for (body, line) in [(format!("{BRANCHES}{total}"), 5), (format!("{total}{BRANCHES}"), 2)] {
            let (rows, notes) = ask(&format!("지점,수량,n\n{body}"), "SELECT count(*), sum(n) FROM t");
            assert_eq!(rows, json!([[3, 190000]]), "{body}");
            assert!(notes.starts_with(&format!("Line {line} ")) && notes.contains("is left out"), "{notes}");
        }
    }
}

#[test]
fn tables_as_spreadsheets_and_statistics_offices_lay_them_out() {
    for (text, count, sum) in [
        ("번호,이름,n\n1,김,80\n2,이,91\n합계,,171\n평균,,85.5\n최고점,,91\n표준편차,,7.8", 2, 171),
        ("날짜,n\n2025-01-05,1\n2025-01-06,2\n합계,3\n담당 홍길동,", 2, 3),
        ("지역,품목,n\n서울,a,10\n서울,b,20\n서울 요약,,30\n부산,a,7\n부산 요약,,7\n총합계,,37", 3, 37),
        (
            "시도,구,n\n전국,소계,1000\n서울,소계,700\n서울,종로,300\n서울,중구,400\n세종,소계,300\n세종,세종,300",
            3,
            1000,
        ),
        (
            "지역,성별,n\n전국,계,1000\n전국,남,450\n전국,여,550\n서울,계,700\n서울,남,300\n서울,여,400\n부산,계,300\n부산,남,150\n부산,여,150",
            4,
            1000,
        ),
        (
            "지역,시점,n\n전국,2023,500\n전국,2024,530\n서울,2023,300\n서울,2024,310\n부산,2023,200\n부산,2024,220",
            4,
            1030,
        ),
        ("반,이름,n\n1반,김,80\n1반,이,90\n1반,평균,85\n2반,박,60\n2반,최,71\n2반,평균,66", 4, 301),
        ("item,n,price\nPen,10,2.5\nInk,20,4\nPad,5,3\nTotal,35,3.2", 3, 35),
        ("item,n\nPen,10\nInk,20\nSubtotal,30\nTax,3\nTotal,33", 3, 33),
        ("name,n\nKim,80\nLee,90\nSum,70\nTotal,240", 3, 240),
        ("name,n\nKim,80\nLee,90\nMax,90\nTotal,260", 3, 260),
        ("name,n\nKim,80\nLee,90\nAverage,85\nMax,90\nMin,80", 2, 170),
        ("a,n\nx,333\ny,333\nz,333\nTotal,1000", 3, 999),
        ("a,n\nx,30\ny,50\n합계,95", 2, 80),
        ("a,b,n\nx,p,30\ny,q,50\nTotal,80", 2, 80),
        ("a;n;m\nx;1.200;0,5\ny;300;1,5\nSumme;1.500;2,0", 2, 1500),
        ("a,n\n1월,100\n2월,200\n3월,350\n1분기,650\n4월,150\n5월,250\n2분기,400\n합계,1050", 5, 1050),
        ("Row Labels,n\nEast,30\nPen,10\nInk,20\nWest,7\nPen,7\nGrand Total,37", 3, 37),
        ("지역,n\n전국,950\n서울,900\n종로,200\n중구,700\n세종특별자치시,50\n세종시,50", 3, 950),
        ("a,n,remark\nx,10,\ny,20,\n합계,30,\nz,5,평균 이하", 3, 35),
        (
            "날짜,가맹점,n\n2025-03-01,카페,5600\n2025-03-10,가구,120000\n2025-03-20,마트,45000\n,일시불 소계 2건,50600\n,할부 소계 1건,120000\n,총 합계 3건,170600",
            3,
            170600,
        ),
        ("적요,n\n회비,1000\n간식,500\n월계,1500\n누계,1500\n회비,700\n책,90\n월계,790\n누계,2290", 4, 2290),
        ("year,n\n2023,10\n2024,20\n,30", 2, 30),
    ] {
        let (rows, notes) = ask(text, "SELECT count(*), sum(n) FROM t");
        assert_eq!(rows, json!([[count, sum]]), "{text}\n{notes}");
        assert!(notes.contains("left out"), "{text}");
    }
}

#[test]
fn data_that_only_looks_like_a_total_is_kept() {
    for (text, is_noted) in [
        ("a,n\nx,1\ny,2\nz,3", false),
        ("a,n\n1,1\n2,2\n3,3", false),
        ("a,n\n1,2\n2,3\n3,", false),
        ("a,n\nx,0\ny,0\nz,0", false),
        ("name,n\nKim,80\nMax,70\nMin,90\nLee,60", false),
        ("product,n\nSoap,4\nTotal Care Shampoo,9\n시계,13\n기계,26", false),
        ("역,n\n석계,900\n월계,400\n녹천,300", true),
        ("name,rating,n\nAnn,Good,80\nBob,Poor,90\nCy,Average,85", false),
        ("name,n\nKim,80\nLee,60\nSum,70", true),
        ("id,name,n\n1,Kim,80\n2,Lee,90\n3,Sum,70", true),
        ("word,n\nthe,50\nof,31\nall,20\nand,12\nto,8", true),
        ("name,n,\nKim,sick,\nLee,5,x\nPark,six,y\nCho,7,\nHan,8,", false),
        ("name,n,\nKim,결석,병결\nLee,5,x\nPark,6,", false),
        ("name,n\nKim,80\nSum,80", true),
        ("company,n\nShell,380\nBP,240\nTotal,260", true),
        ("rating,n\nGood,10\nPoor,2\nAverage,5", true),
        ("name,n\na,1\nb,2\n,3\nc,7", true),
        ("지역,구분,n\n서울,합계,10\n부산,합계,20", true),
        ("지역,n\n전국,0.72\n서울,0.55\n부산,0.66", true),
        ("branch,m,n\nSeoul,10,45000\nBusan,20,110000\nDaegu,5,35000\nCompany,35,190000", true),
        ("지역,n\n서울,900\n종로,200\n중구,300\n용산,400\n부산,50", true),
    ] {
        let (rows, notes) = ask(text, "SELECT count(*) FROM t");
        assert_eq!(rows, json!([[text.lines().count() - 1]]), "{text}\n{notes}");
        assert_eq!(notes.contains("kept, but may be"), is_noted, "{text}\n{notes}");
    }
}

#[test]
fn a_category_named_all_and_rows_with_no_name_survive_chance_sums() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..100 {
        let names = ["All", "Teen", "Adult", "Child", "전체", ""];
        let row = |_| format!("{},{}\n", names[random.usize(..names.len())], random.u8(1..6));
        let text = format!("audience,n\n{}", (0..120).map(row).collect::<String>());
        let (rows, notes) = ask(&text, "SELECT count(*) FROM t");
        assert_eq!(rows, json!([[120]]), "{notes}");
        assert!(notes.len() < 400, "{notes}");
    }
}

#[test]
fn any_table_with_subtotals_sums_to_its_own_rows() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..300 {
        let (is_above, label) = (random.bool(), ["소계", "Subtotal", "Total", "계"][random.usize(..4)]);
        let place = |total: String, rows: String| if is_above { total + &rows } else { rows + &total };
        let (mut body, mut sum, mut count) = (String::new(), 0, 0);
        for group in 0..random.usize(1..14) {
            let values: Vec<i64> = (0..random.usize(2..6)).map(|_| random.i64(-50..5000)).collect();
            let own: i64 = values.iter().sum();
            let rows = values.iter().map(|value| format!("group {group},item,{value}\n")).collect();
            body += &place(format!("group {group},{label},{own}\n"), rows);
            (sum, count) = (sum + own, count + values.len());
        }
        let text = format!("a,b,n\n{}", place(format!("총계,,{sum}\n"), body));
        assert_eq!(ask(&text, "SELECT count(*), sum(n) FROM t").0, json!([[count, sum]]), "{text}");
    }
}

#[test]
fn a_few_rows_below_the_total_are_kept_and_named() {
    let top = "이름,n\n김,80\n이,95\n합계,175\n";
    let (rows, notes) = ask(&format!("{top}평균,87.5\n응시자 수,2\n합격률,50"), "SELECT count(*) FROM t");
    assert_eq!(rows, json!([[4]]));
    assert!(notes.contains("Lines 6 (\"응시자 수\") and 7 (\"합격률\") are kept, but may be"), "{notes}");
    for more in ["부가세,17\n총계,192", "박,60\n최,71\n합계,131", "a,1\nb,5\nc,9\nd,2\ne,4\nf,8"] {
        let (_, notes) = ask(&format!("{top}{more}"), "SELECT 1");
        assert!(!notes.contains("kept"), "{notes}");
    }
}

#[test]
fn quarters_and_halves_among_shorter_periods_are_left_out_if_they_add_up() {
    for (body, count, sum) in [
        ("1월,10\n2월,20\n3월,35\n1분기,65\n4월,15\n5월,25\n6월,5\n2분기,45\n상반기,110", 6, 110),
        ("상반기,65\n1월,10\n2월,20\n3월,35\n하반기,40\n7월,15\n8월,25", 5, 105),
        ("Jan,1\nFeb,2\nMar,4\nQ1,7\nApr,1\nMay,5\nQ2,6\nH1,13\nTotal,13", 5, 13),
        ("2024-01,10\n2024-02,20\n2024-04,35\n2024-05,5\n2024 Q1,30\n2024 Q2,40", 4, 70),
        ("1분기,10\n2분기,20\n상반기,30\n3분기,5\n4분기,7\n하반기,12\n연간,42", 4, 42),
        ("1,10\n2,20\n3,35\n1/4분기,65\n4,15", 4, 80),
        ("Q1,10\nQ2,20\nQ3,30\nQ4,60\nTotal,120", 4, 120),
    ] {
        let (rows, notes) = ask(&format!("기간,n\n{body}"), "SELECT count(*), sum(n) FROM t");
        assert_eq!(rows, json!([[count, sum]]), "{body}\n{notes}");
        assert!(notes.contains("left out"), "{body}");
    }
}

#[test]
fn periods_and_rates_that_do_not_add_up_are_kept() {
    for (text, is_noted) in [
        ("a,n\n1분기,10\n2분기,20\n3분기,30\n4분기,60", false),
        ("a,n\n상반기,10\n하반기,10", false),
        ("a,b,n\nJan,Q1,10\nFeb,Q1,20\nMar,Q1,30\nApr,Q2,60", false),
        ("seat,n\nA1,1\nB1,2\nC1,4\nQ1,3\nH1,10", false),
        ("a,n\n1월,10\n2월,20\n3월,36\n1분기,22", true),
        (
            "지역,항목,n\n전국,인구,1000\n서울,인구,700\n부산,인구,300\n전국,출산율,0.72\n서울,출산율,0.55\n부산,출산율,0.66",
            true,
        ),
    ] {
        let (rows, notes) = ask(text, "SELECT count(*) FROM t");
        assert_eq!(rows, json!([[text.lines().count() - 1]]), "{text}\n{notes}");
        assert_eq!(notes.contains("kept, but may be"), is_noted, "{text}\n{notes}");
    }
    let text = "a,n\n1월,1\n2월,2\n1분기,3\n4월,4\n5월,5\n2분기,9\n7월,6\n8월,7\n3분기,13\n4분기,50";
    let (rows, notes) = ask(text, "SELECT sum(n) FROM t");
    assert_eq!(rows, json!([[75]]), "{notes}");
    assert!(notes.contains("(\"4분기\") is kept"), "{notes}");
}

#[test]
fn a_national_rate_is_kept_wherever_the_national_count_stands() {
    for body in [
        "전국,인구,51000\n전국,율,3\n서울,인구,31000\n서울,율,4\n부산,인구,20000\n부산,율,2",
        "서울,인구,700\n부산,인구,300\n전국,인구,1000\n서울,율,0.55\n부산,율,0.66\n전국,율,0.72",
        "서울,인구,700\n서울,율,0.55\n부산,인구,300\n부산,율,0.66\n전국,인구,1000\n전국,율,0.72",
        "전국,율,0.72\n서울,율,0.55\n부산,율,0.66\n전국,인구,1000\n서울,인구,700\n부산,인구,300",
    ] {
        let (rows, notes) = ask(&format!("지역,항목,n\n{body}"), "SELECT count(*) FROM t WHERE 항목 = '율'");
        assert_eq!(rows, json!([[3]]), "{body}\n{notes}");
    }
}
