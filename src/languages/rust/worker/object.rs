//! Live instances of a solution's types.

use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::rc::Rc;

use crate::to_value::{reset_counters, ToValue};
use crate::value::{Object, Value};

/// # Safety
/// `pointer` must point to a live `T`.
unsafe fn read_instance<T: ToValue>(pointer: *mut ()) -> Value {
    (*pointer.cast::<T>()).to_value()
}

/// # Safety
/// `pointer` must come from a `Box<T>`.
unsafe fn destroy_instance<T>(pointer: *mut ()) {
    drop(Box::from_raw(pointer.cast::<T>()));
}

pub fn wrap_object<T: ToValue + 'static>(class: &'static str, instance: T) -> Value {
    let pointer = Box::into_raw(Box::new(instance)).cast();
    create_object(class, TypeId::of::<T>(), pointer, read_instance::<T>, Some(destroy_instance::<T>))
}

/// The result may be used until its step ends. See [`detach_value`].
pub fn borrow_object<T: ToValue + 'static>(class: &'static str, instance: &T) -> Value {
    create_object(class, TypeId::of::<T>(), instance as *const T as *mut (), read_instance::<T>, None)
}

/// Moves the instance out of `value`. If it is borrowed or already moved, `convert` rebuilds it from a snapshot.
pub fn take_object<T: 'static>(value: &Value, convert: fn(&Value) -> Option<T>) -> Option<T> {
    match release_instance(value, TypeId::of::<T>()) {
        // SAFETY: the pointer came from the `Box<T>` in `wrap_object`, and its object no longer holds it.
        Ok(pointer) => Some(*unsafe { Box::from_raw(pointer.cast()) }),
        Err(snapshot) => convert(&snapshot),
    }
}

fn release_instance(value: &Value, type_id: TypeId) -> Result<*mut (), Value> {
    match value {
        Value::Object(object) if object.destroy.is_some() && find_instance(value, type_id).is_some() => {
            // A portable step may use a variable after passing it by value. A cyclic instance has no snapshot.
            let snapshot = catch_unwind(AssertUnwindSafe(|| object.take_snapshot()));
            reset_counters();
            object.last_snapshot.replace(snapshot.unwrap_or(Value::Other("value that an earlier step consumed")));
            Ok(object.pointer.replace(std::ptr::null_mut()))
        }
        _ => Err(resolve_object(value)),
    }
}

/// The address of the instance in `value`, if it has that type and has not been moved.
pub fn find_instance(value: &Value, type_id: TypeId) -> Option<*mut ()> {
    match value {
        Value::Object(object) if object.type_id == type_id && !object.pointer.get().is_null() => {
            Some(object.pointer.get())
        }
        _ => None,
    }
}

/// A snapshot if `value` is an object, and otherwise `value`.
pub fn resolve_object(value: &Value) -> Value {
    match value {
        Value::Object(object) => object.take_snapshot(),
        _ => value.clone(),
    }
}

/// Replaces each borrowed object with a snapshot, since a later call may invalidate its pointer.
pub fn detach_value(value: &mut Value) {
    match value {
        Value::Object(object) if object.destroy.is_none() => *value = object.take_snapshot(),
        // A shared sequence belongs to a request or a variable, so it has no borrowed item.
        Value::Seq(_, items) => {
            if let Some(items) = Rc::get_mut(items) {
                items.iter_mut().for_each(detach_value);
            }
        }
        _ => {}
    }
}

fn create_object(
    class: &'static str,
    type_id: TypeId,
    pointer: *mut (),
    read: unsafe fn(*mut ()) -> Value,
    destroy: Option<unsafe fn(*mut ())>,
) -> Value {
    let (pointer, last_snapshot) = (Cell::new(pointer), RefCell::new(Value::Null));
    Value::Object(Rc::new(Object { class, type_id, pointer, read, destroy, last_snapshot }))
}

impl Object {
    pub fn take_snapshot(&self) -> Value {
        if self.pointer.get().is_null() {
            return self.last_snapshot.borrow().clone();
        }
        // SAFETY: `read` was instantiated for the pointer's type, and a borrowed object does not outlive its step.
        unsafe { (self.read)(self.pointer.get()) }
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        if let (Some(destroy), false) = (self.destroy, self.pointer.get().is_null()) {
            // SAFETY: this object owns the box, and `destroy` was instantiated for its type.
            unsafe { destroy(self.pointer.get()) }
        }
    }
}
