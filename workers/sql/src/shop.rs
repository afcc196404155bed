//! A made-up shop for January to March 2025. Lessons rest on its figures, so a seed must give the same shop for ever.

use rusqlite::{Connection, params};

const CATEGORIES: [&str; 3] = ["Kitchen", "Outdoor", "Stationery"];
/// Four to a category, with prices in whole units so that every sum is exact.
const PRODUCTS: [(&str, u64); 12] = [
    ("Kettle", 38),
    ("Chef's knife", 52),
    ("Cutting board", 24),
    ("Coffee grinder", 45),
    ("Backpack", 58),
    ("Headlamp", 27),
    ("Water bottle", 19),
    ("Hammock", 49),
    ("Fountain pen", 44),
    ("Notebook set", 21),
    ("Desk lamp", 55),
    ("Planner", 29),
];
const COUNTRIES: [&str; 6] = ["South Korea", "France", "United States", "Japan", "Germany", "Brazil"];
const CUSTOMERS: u64 = 60;
const DAYS: [u64; 3] = [31, 28, 31];

/// How often each role's category is bought, by month. The first rises in February and the second collapses in March.
const DEMAND: [[u64; 3]; 3] = [[10, 10, 10], [19, 11, 10], [17, 1, 12]];

struct Order {
    month: usize,
    day: u64,
    customer: u64,
    is_cancelled: bool,
    /// Product, quantity and unit price.
    items: Vec<(usize, u64, u64)>,
}

/// SplitMix64, written out because a library's numbers may change between versions.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ (mixed >> 31)) % bound
    }
}

pub fn create(connection: &Connection, seed: u64) -> rusqlite::Result<()> {
    let mut random = Random(seed);
    let (first, step) = (random.below(3) as usize, 1 + random.below(2) as usize);
    let roles = [first, (first + step) % 3, (first + 2 * step) % 3];
    let orders = loop {
        let orders = draw_orders(&mut random, roles);
        if tells_the_story(&orders, roles) {
            break orders;
        }
    };

    let transaction = connection.unchecked_transaction()?;
    transaction.execute_batch(include_str!("shop.sql"))?;
    let insert = |sql: &str, values: &[&dyn rusqlite::ToSql]| transaction.prepare_cached(sql)?.execute(values);
    for id in 1..=CUSTOMERS as i64 {
        let country = COUNTRIES[random.below(COUNTRIES.len() as u64) as usize];
        insert("INSERT INTO customers VALUES (?, ?, ?)", params![id, format!("Customer {id:02}"), country])?;
    }
    for (position, (name, _)) in PRODUCTS.iter().enumerate() {
        insert("INSERT INTO products VALUES (?, ?, ?)", params![position as i64 + 1, name, CATEGORIES[position / 4]])?;
    }
    for (id, order) in (1001i64..).zip(&orders) {
        let date = format!("2025-{:02}-{:02}", order.month + 1, order.day);
        let status = if order.is_cancelled { "cancelled" } else { "completed" };
        insert("INSERT INTO orders VALUES (?, ?, ?, ?)", params![id, order.customer as i64, date, status])?;
        for (product, quantity, price) in &order.items {
            insert(
                "INSERT INTO order_items VALUES (?, ?, ?, ?)",
                params![id, *product as i64 + 1, *quantity as i64, *price as i64],
            )?;
        }
    }
    transaction.commit()
}

/// `roles` are the category that rises, the one that collapses, and the one with the large cancelled orders.
fn draw_orders(random: &mut Random, roles: [usize; 3]) -> Vec<Order> {
    let mut product_of = |role: usize| roles[role] * 4 + random.below(4) as usize;
    // For each month, a product that sells nothing in it.
    let unsold = [product_of(0), product_of(0), product_of(1)];
    let mut orders = Vec::new();
    for month in 0..3 {
        for number in 0..[95, 120, 100][month] + random.below(15) {
            let mut order = Order {
                month,
                day: 1 + random.below(DAYS[month]),
                customer: 1 + random.below(CUSTOMERS),
                is_cancelled: random.below(10) == 0,
                items: Vec::new(),
            };
            let is_bulk = month == 1 && number < 4;
            order.is_cancelled |= is_bulk;
            let wanted = 1 + random.below(3) as usize;
            while order.items.len() < wanted {
                let role = if is_bulk { 2 } else { random.below(3) as usize };
                let product = roles[role] * 4 + random.below(4) as usize;
                let is_new = order.items.iter().all(|(other, ..)| *other != product);
                if random.below(20) < DEMAND[month][role] && product != unsold[month] && is_new {
                    let discount = if random.below(5) == 0 { 4 } else { 0 };
                    order.items.push((
                        product,
                        if is_bulk { 25 } else { 1 } + random.below(3),
                        PRODUCTS[product].1 - discount,
                    ));
                }
            }
            orders.push(order);
        }
    }
    orders.sort_by_key(|order| (order.month, order.day));
    orders
}

/// Chance can blur what was planted, and then the shop is drawn again.
fn tells_the_story(orders: &[Order], roles: [usize; 3]) -> bool {
    let sales = |role: usize, month: usize, with_cancelled: bool| -> i64 {
        let counted = orders.iter().filter(|order| order.month == month && (with_cancelled || !order.is_cancelled));
        let items = counted.flat_map(|order| &order.items).filter(|(product, ..)| product / 4 == roles[role]);
        items.map(|(_, quantity, price)| (quantity * price) as i64).sum()
    };
    let rise = |role, with_cancelled| sales(role, 1, with_cancelled) - sales(role, 0, with_cancelled);
    let holds_up = |role| sales(role, 2, false) * 10 > sales(role, 1, false) * 8;
    rise(0, false) > rise(1, false).max(rise(2, false)).max(0) + 1000
        && rise(2, true) > rise(0, true)
        && sales(1, 2, false) * 4 < sales(1, 1, false)
        && holds_up(0)
        && holds_up(2)
}
