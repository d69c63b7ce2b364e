//! The strongly connected components of a directed graph, by Kosaraju's algorithm.

/// `edges` is by vertex. Each component comes after all those that it has an edge to.
pub(crate) fn components(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut reversed = vec![Vec::new(); edges.len()];
    for (from, targets) in edges.iter().enumerate() {
        for &to in targets {
            reversed[to].push(from);
        }
    }
    let mut is_seen = vec![false; edges.len()];
    let mut finished = Vec::with_capacity(edges.len());
    for vertex in 0..edges.len() {
        visit(&reversed, vertex, &mut is_seen, &mut finished);
    }
    is_seen.fill(false);
    let mut components = Vec::new();
    for &vertex in finished.iter().rev() {
        let mut component = Vec::new();
        visit(edges, vertex, &mut is_seen, &mut component);
        if !component.is_empty() {
            components.push(component);
        }
    }
    components
}

/// A depth-first search. It keeps its own stack, since a path can be as long as the project is large.
fn visit(edges: &[Vec<usize>], start: usize, is_seen: &mut [bool], finished: &mut Vec<usize>) {
    if std::mem::replace(&mut is_seen[start], true) {
        return;
    }
    let mut stack = vec![(start, edges[start].iter())];
    while let Some((vertex, targets)) = stack.last_mut() {
        if let Some(&next) = targets.find(|&&it| !is_seen[it]) {
            is_seen[next] = true;
            stack.push((next, edges[next].iter()));
        } else {
            finished.push(*vertex);
            stack.pop();
        }
    }
}
