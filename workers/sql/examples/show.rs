//! Prints data files as the page would read them: `cargo run -p glassloop-sql --example show -- sales.csv`.

use glassloop_sql::{DataFile, Database};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let files = std::env::args().skip(1).map(|name| Ok(DataFile { bytes: std::fs::read(&name)?, name }));
    let mut database = Database::open(files.collect::<std::io::Result<_>>()?, 1, &|_| {})?;
    for table in database.tables.clone() {
        let rows =
            database.query(&format!("SELECT * FROM {} LIMIT 50", table["name"].as_str().unwrap_or("")), || false);
        println!("{}\n{}", table["columns"], rows["result"].as_str().unwrap_or(""));
        eprintln!("{}", table["notes"]);
    }
    Ok(())
}
