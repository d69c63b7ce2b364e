//! Totals and rankings of size and complexity.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use symbridge_base::phrases::plural;
use symbridge_base::rows::Row;
use symbridge_insight::metrics::{FileMetrics, Function};

pub(crate) fn totals(files: &[&FileMetrics]) -> String {
    let code = files.iter().map(|it| it.code_lines).sum();
    let functions = files.iter().map(|it| it.functions.len()).sum();
    format!("{}, {} of code, {}", plural(files.len(), "file"), plural(code, "line"), plural(functions, "function"))
}

/// A line for each language, the largest first, each after a line end.
pub(crate) fn by_language(files: &[FileMetrics]) -> String {
    let mut languages = BTreeMap::<&str, Vec<&FileMetrics>>::new();
    files.iter().for_each(|it| languages.entry(it.language).or_default().push(it));
    let mut languages = Vec::from_iter(languages);
    languages.sort_by_key(|(_, files)| Reverse(files.iter().map(|it| it.code_lines).sum::<usize>()));
    let line = |(language, files): &(&str, Vec<&FileMetrics>)| {
        let sum = |of: fn(&FileMetrics) -> usize| files.iter().map(|it| of(it)).sum::<usize>();
        let (comments, blank, types) = (sum(|it| it.comment_lines), sum(|it| it.blank_lines), sum(|it| it.types));
        let all: Vec<u32> = files.iter().flat_map(|it| &it.functions).map(|it| it.complexity).collect();
        let mean = all.iter().map(|it| f64::from(*it)).sum::<f64>() / all.len() as f64;
        let complexity = all.iter().max().map(|most| format!("; complexity {mean:.1} on average, {most} at most"));
        let rest = format!("{}; {comments} comment and {blank} blank lines", plural(types, "type"));
        format!("\n{language}: {}, {rest}{}", totals(files), complexity.unwrap_or_default())
    };
    languages.iter().map(line).collect()
}

/// The one with the largest `key` first.
pub(crate) fn ranked(files: &[FileMetrics], key: fn(&Function) -> u32) -> Vec<(&FileMetrics, &Function)> {
    let mut all: Vec<_> = files.iter().flat_map(|file| file.functions.iter().map(move |it| (file, it))).collect();
    all.sort_by_key(|(_, it)| Reverse((key(it), it.length())));
    all
}

pub(crate) fn function_row((file, function): (&FileMetrics, &Function)) -> Row {
    let Function { name_path, lines: (first, last), complexity, parameters } = function;
    let range = if first == last { first.to_string() } else { format!("{first}-{last}") };
    let size = format!("{}, {}", plural(function.length() as usize, "line"), plural(*parameters, "parameter"));
    Row::under(&file.path, format!("  {range} {name_path}: complexity {complexity}, {size}"))
}
