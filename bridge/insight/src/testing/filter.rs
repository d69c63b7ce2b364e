//! Applies a caller's filter to the tests that the index knows, where the filter is only about names.

use super::plan::Test;

/// A filter made of words, `FullyQualifiedName~a` and `Name=b`, with `|` or ` or ` between them.
pub struct NameFilter {
    alternatives: Vec<Condition>,
}

struct Condition {
    /// Whether it is about the test's own name, and not its whole id.
    is_about_last_name: bool,
    /// Whether the name must equal `value`, and not only contain it.
    is_exact: bool,
    /// The value, in lower case.
    value: String,
}

impl NameFilter {
    /// Gives `None` for a filter that only the runner can apply, such as one about categories.
    pub fn parse(filter: &str) -> Option<Self> {
        let alternatives = filter.replace(" or ", "|").split('|').map(Condition::parse).collect::<Option<_>>()?;
        Some(Self { alternatives })
    }

    /// Whether the filter takes `test`. Case does not matter.
    pub fn accepts(&self, test: &Test) -> bool {
        let id = test.id.to_lowercase();
        self.alternatives.iter().any(|condition| condition.accepts(&id))
    }
}

impl Condition {
    fn parse(text: &str) -> Option<Self> {
        // As in `dotnet test`, a bare word means `FullyQualifiedName~word`.
        let (property, value) = text.split_once(['~', '=']).unwrap_or(("FullyQualifiedName", text));
        let is_about_last_name = match property.trim().to_ascii_lowercase().as_str() {
            "fullyqualifiedname" => false,
            "name" => true,
            _ => return None,
        };
        let value = value.trim();
        // Any other character may be an operator, such as `&` or `!`, which only the runner understands.
        if value.is_empty() || !value.chars().all(|c| c.is_alphanumeric() || "_.+".contains(c)) {
            return None;
        }
        Some(Self { is_about_last_name, is_exact: text.contains('='), value: value.to_lowercase() })
    }

    fn accepts(&self, id: &str) -> bool {
        // The test's own name ends its id: `Shop.CartTests.Adds` in .NET, and `test_cart.py::test_adds` in pytest.
        let name = if self.is_about_last_name { id.rsplit(['.', ':']).next().unwrap_or_default() } else { id };
        if self.is_exact { name == self.value } else { name.contains(&self.value) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_filter_about_names_is_applied() {
        let test = Test { id: "Shop.CartTests.AddsVat".to_owned(), ..Test::default() };
        let accepts = |filter: &str| NameFilter::parse(filter).map(|filter| filter.accepts(&test));
        assert_eq!(accepts("carttests"), Some(true));
        assert_eq!(accepts("Name=Adds"), Some(false));
        assert_eq!(accepts("Name~Cart or Name=AddsVat"), Some(true));
        assert_eq!(accepts("Category=Slow"), None);
    }
}
