//! Storage for the state of rules, whose types its owner does not know.

use std::any::Any;

/// What a rule remembers between messages.
pub(crate) trait State: Any + Send {
    /// Roughly the bytes that it owns on the heap, which count towards the file's memory budget.
    fn memory(&self) -> usize {
        0
    }

    /// Trades speed for space when memory is short. It must lose nothing.
    fn compact(&mut self) {}
}

/// Holds at most one value of each type.
#[derive(Default)]
pub(crate) struct TypeMap(Vec<Box<dyn State>>);

impl TypeMap {
    /// The value of this type, which is created on first use.
    pub fn get<T: State + Default>(&mut self) -> &mut T {
        if self.find::<T>().is_none() {
            self.0.push(Box::new(T::default()));
        }
        self.find().expect("it was just added")
    }

    /// The value of this type, if it has been created.
    pub fn find<T: State>(&mut self) -> Option<&mut T> {
        self.0.iter_mut().find_map(|state| (&mut **state as &mut dyn Any).downcast_mut())
    }

    pub fn memory(&self) -> usize {
        self.0.iter().map(|state| size_of_val(&**state) + state.memory()).sum()
    }

    pub fn compact(&mut self) {
        self.0.iter_mut().for_each(|state| state.compact());
    }
}
