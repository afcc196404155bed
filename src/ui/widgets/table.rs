//! A table that scrolls within its place.

use super::*;

pub fn data_table(names: impl IntoIterator<Item = String>, rows: AnyView) -> AnyView {
    fn erased(names: Vec<String>, rows: AnyView) -> AnyView {
        let names = names.into_iter().map(|name| view! { <th scope="col">{name}</th> }.into_any());
        view! {
            <div class="table" tabindex="0">
                <table>
                    <thead>{table_row(names)}</thead>
                    <tbody>{rows}</tbody>
                </table>
            </div>
        }
        .into_any()
    }
    erased(Vec::from_iter(names), rows)
}

pub fn table_row(cells: impl IntoIterator<Item = AnyView>) -> AnyView {
    view! { <tr>{all(cells)}</tr> }.into_any()
}

pub fn table_cell(class: &'static str, content: AnyView) -> AnyView {
    view! { <td class=class>{content}</td> }.into_any()
}
