//! Prints data files as the page would read them: `cargo run -p glassloop-sql --example show -- sales.csv`.
//! Set `ENCODING` for files that are not UTF-8.

use glassloop_sql::{DataFile, Database};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let files = std::env::args().skip(1).map(|name| Ok(DataFile { bytes: std::fs::read(&name)?, name }));
    let encoding = std::env::var("ENCODING").ok();
    let mut database = Database::open(files.collect::<std::io::Result<_>>()?, encoding.as_deref(), 1, &|_| {})?;
    for table in database.tables.clone() {
        let rows =
            database.query(&format!("SELECT * FROM {} LIMIT 50", table["name"].as_str().unwrap_or("")), || false);
        println!("{}\n{}", table["columns"], rows["result"].as_str().unwrap_or(""));
        eprintln!("{}", table["notes"]);
    }
    let reasons: Vec<String> = database.refusals.into_iter().map(|own| own.reason).collect();
    if reasons.is_empty() { Ok(()) } else { Err(reasons.join(" ").into()) }
}
