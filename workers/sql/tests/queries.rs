use crate::{open, rows};
use serde_json::json;

#[test]
fn a_result_has_columns_rows_and_a_count() {
    let answer = open(&[])
        .unwrap()
        .query("SELECT 9007199254740993 AS a, 1.5 b, 'é\"' c, NULL d, x'00ff' e, 1e999 f; -- done", || false);
    let expected = r#"{"columns":["a","b","c","d","e","f"],"rows":[[9007199254740993,1.5,"é\"",null,"<blob of 2 bytes>","inf"]],"row_count":1}"#;
    assert_eq!(answer["result"], expected);
}

#[test]
fn nothing_but_one_select_gets_through() {
    let mut shop = open(&[]).unwrap();
    for sql in [
        "DELETE FROM orders",
        "WITH a AS (SELECT 1) DELETE FROM orders RETURNING 1",
        "UPDATE products SET name = ''",
        "DROP TABLE orders",
        "CREATE TEMP TABLE a(b)",
        "SELECT 1; DELETE FROM orders",
        "SELECT 1; SELECT 2",
        "ATTACH ':memory:' AS other",
        "PRAGMA query_only = 0",
        "/* c */ pragma table_info(orders)",
        "SELECT * FROM pragma_table_info('orders')",
        "EXPLAIN DELETE FROM orders",
        "VACUUM",
        "BEGIN",
        "ANALYZE",
    ] {
        assert!(
            rows(&mut shop, sql).as_str().is_some_and(|error| error.contains("read-only")),
            "{sql}: {}",
            rows(&mut shop, sql)
        );
    }
    assert_eq!(
        rows(&mut shop, "SELECT count(*) > 300, (SELECT count(*) FROM json_each('[1,2]')) FROM orders"),
        json!([[1, 2]])
    );
}

#[test]
fn a_mistake_is_named_and_a_quoted_typo_is_not_a_string() {
    let mut shop = open(&[]).unwrap();
    assert_eq!(rows(&mut shop, "SELECT total FROM orders"), "no such column: total");
    assert!(
        rows(&mut shop, "SELECT sum(\"quantiy\") FROM order_items").as_str().unwrap().starts_with("no such column")
    );
}

#[test]
fn past_a_limit_there_is_an_error_and_no_rows() {
    let mut shop = open(&[]).unwrap();
    let count_to =
        |last| format!("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {last}) SELECT i FROM n");
    assert_eq!(rows(&mut shop, &count_to(1000)).as_array().unwrap().len(), 1000);
    assert!(rows(&mut shop, &count_to(1001)).as_str().unwrap().contains("more than 1,000 rows"));
    assert!(rows(&mut shop, "SELECT hex(zeroblob(200000))").as_str().unwrap().contains("256 KB"));
    assert_eq!(shop.query(&format!("SELECT count(*) FROM ({})", count_to(-1)), || true), json!({"timed_out": true}));
    assert_eq!(rows(&mut shop, "SELECT 1"), json!([[1]]));
}

#[test]
fn a_sqlite_file_opens_beside_a_csv_even_if_it_was_in_wal_mode() {
    let mut source = rusqlite::Connection::open_in_memory().unwrap();
    source.execute_batch("CREATE TABLE \"order\"(\"unit price\" REAL); INSERT INTO \"order\" VALUES (2.5)").unwrap();
    let mut bytes = source.serialize("main").unwrap().to_vec();
    bytes[18..20].fill(2);
    let mut database = open(&[("data/Tax rates.csv", b"rate\n2"), ("a.db", &bytes)]).unwrap();
    assert_eq!(
        database.tables[0],
        json!({"name": "\"order\"", "columns": ["\"unit price\" REAL"], "rows": 1, "notes": []})
    );
    assert_eq!(rows(&mut database, "SELECT \"unit price\" * rate FROM \"order\", tax_rates"), json!([[5.0]]));
    assert!(open(&[("a.db", &bytes), ("b.db", &bytes)]).err().unwrap().contains("Only one SQLite file"));
    assert!(open(&[("a.db", &bytes[..200])]).err().unwrap().starts_with("Cannot read a.db. The database is damaged"));
}

#[test]
fn a_dump_rebuilds_generated_columns_and_virtual_tables_and_leaves_the_database_read_only() {
    let mut source = rusqlite::Connection::open_in_memory().unwrap();
    let tables = "CREATE TABLE t(a, twice AS (a * 2), b); INSERT INTO t VALUES (2, 1e999);
        CREATE VIRTUAL TABLE docs USING fts5(body); INSERT INTO docs VALUES ('green tea')";
    source.execute_batch(tables).unwrap();
    let mut database = open(&[("a.db", &source.serialize("main").unwrap())]).unwrap();
    let copy = rusqlite::Connection::open_in_memory().unwrap();
    copy.execute_batch(&database.dump().unwrap()).unwrap();
    let found =
        copy.query_row("SELECT twice, b, body FROM t, docs('tea')", [], |row| <(i64, f64, String)>::try_from(row));
    assert_eq!(found.unwrap(), (4, f64::INFINITY, "green tea".into()));
    assert!(rows(&mut database, "PRAGMA query_only = 0").as_str().unwrap().contains("read-only"));
}
