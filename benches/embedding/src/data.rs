//! The records that make the round trip.

use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Order {
    id: u32,
    customer: String,
    paid: bool,
    note: Option<String>,
    items: Vec<Item>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Item {
    product: String,
    quantity: u32,
    price: f64,
}

pub fn orders(count: u32) -> Vec<Order> {
    let item = |number: u32| Item {
        product: format!("product-{}", number % 97),
        quantity: number % 5 + 1,
        price: f64::from(number % 1000) + 0.25,
    };
    let order = |id: u32| Order {
        id,
        customer: format!("Customer {id}"),
        paid: id.is_multiple_of(2),
        note: id.is_multiple_of(3).then(|| "Leave at the door".into()),
        items: (id..id + 3).map(item).collect(),
    };
    (0..count).map(order).collect()
}
