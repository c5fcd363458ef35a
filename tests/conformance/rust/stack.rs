use std::fmt;
use std::ops::Index;

#[derive(PartialEq)]
pub struct Stack<T> {
    capacity: usize,
    items: Vec<T>,
}

impl<T: Clone> Stack<T> {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, items: Vec::new() }
    }

    pub fn of(items: &[T]) -> Self {
        Self { capacity: items.len(), items: items.to_vec() }
    }

    pub fn push(&mut self, item: T) {
        self.items.push(item);
    }

    pub fn push_all(&mut self, other: &Self) {
        self.items.extend_from_slice(&other.items);
    }

    pub fn pop(&mut self) -> Result<T, &'static str> {
        self.items.pop().ok_or("the stack is empty")
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn to_list(self) -> Vec<T> {
        self.items
    }
}

impl<T> Index<usize> for Stack<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.items[index]
    }
}

impl<T> fmt::Display for Stack<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Stack of {}", self.items.len())
    }
}
