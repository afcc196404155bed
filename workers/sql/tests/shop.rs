use crate::rows;
use glassloop_sql::Database;
use serde_json::json;

const SALES: &str = "WITH sales AS (SELECT category, name, substr(ordered_at, 6, 2) + 0 AS month, status, quantity * unit_price AS amount
    FROM order_items JOIN orders USING (order_id) JOIN products USING (product_id))";

fn shop(seed: u64) -> Database {
    Database::open(Vec::new(), None, seed, &|_| {}).unwrap()
}

#[test]
fn every_seed_plants_what_the_lessons_need() {
    let mut risers = std::collections::BTreeSet::new();
    for seed in 0..40 {
        let mut shop = shop(seed);
        let mut ask = |sql: &str| rows(&mut shop, &format!("{SALES} {sql}"));
        let rise = "sum(amount * (month = 2)) - sum(amount * (month = 1))";
        let riser = ask(&format!(
            "SELECT category FROM sales WHERE status = 'completed' GROUP BY 1 ORDER BY {rise} DESC LIMIT 1"
        ));
        assert_ne!(riser, ask(&format!("SELECT category FROM sales GROUP BY 1 ORDER BY {rise} DESC LIMIT 1")));
        let collapsed = ask(
            "SELECT category FROM sales WHERE status = 'completed' GROUP BY 1 HAVING sum(amount * (month = 3)) * 2 < sum(amount * (month = 2))",
        );
        assert!(collapsed.as_array().unwrap().len() == 1 && collapsed != riser);
        let sold_in_january = format!(
            "SELECT count(DISTINCT name) FROM sales WHERE month = 1 AND category = '{}'",
            riser[0][0].as_str().unwrap()
        );
        assert_eq!(ask(&sold_in_january), json!([[3]]));
        let shape = "SELECT count(*) BETWEEN 300 AND 400, count(*) * 1.5 < (SELECT count(*) FROM order_items), count(DISTINCT status),
            min(date(ordered_at) IS ordered_at AND ordered_at BETWEEN '2025-01-01' AND '2025-03-31'), (SELECT count(*) FROM products) FROM orders";
        assert_eq!(ask(shape), json!([[1, 1, 2, 1, 12]]));
        risers.insert(riser.to_string());
    }
    assert_eq!(risers.len(), 3);
}

#[test]
fn a_seed_keeps_its_figures() {
    let total = |seed| {
        rows(&mut shop(seed), &format!("{SALES} SELECT sum(amount) FROM sales WHERE status = 'completed'"))[0][0]
            .as_f64()
            .unwrap()
    };
    assert_eq!([total(1), total(2)], [44679.0, 45945.0]);
}
