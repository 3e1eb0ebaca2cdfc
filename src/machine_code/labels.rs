//! Places in code that jumps can name before they are reached.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(u32);

#[derive(Clone, Copy)]
enum Binding {
    Unbound,
    Offset(usize),
    Alias(Label),
}

#[derive(Default)]
pub(super) struct Labels(Vec<Binding>);

impl Labels {
    pub fn fresh(&mut self) -> Label {
        self.0.push(Binding::Unbound);
        Label(self.0.len() as u32 - 1)
    }

    pub fn bind(&mut self, label: Label, offset: usize) {
        self.0[label.0 as usize] = Binding::Offset(offset);
    }

    pub fn alias(&mut self, label: Label, other: Label) {
        self.0[label.0 as usize] = Binding::Alias(other);
    }

    pub fn offset(&self, mut label: Label) -> Option<usize> {
        loop {
            match self.0[label.0 as usize] {
                Binding::Unbound => return None,
                Binding::Offset(offset) => return Some(offset),
                Binding::Alias(other) => label = other,
            }
        }
    }
}
