//! Putting off, while the worker is busy, what would delay the frame that shows its first answer.

use gloo_timers::callback::Timeout;
use yew::prelude::*;

/// Work that ends sooner than this, in milliseconds, is not announced, so that nothing flickers.
const MOMENT: u32 = 300;

/// Whether the worker is busy, for a component that need not be drawn at any other change.
#[derive(Clone, PartialEq)]
pub(crate) struct IsWorking(pub(crate) bool);

#[hook]
pub(crate) fn use_is_working() -> bool {
    use_context::<IsWorking>().expect("the app provides it").0
}

/// Whether `is_working` has held for more than a moment. A delayed CSS transition would do without
/// a timer, but it makes the browser paint every card again at each edit.
#[hook]
pub(crate) fn use_is_slow(is_working: bool) -> bool {
    let is_slow = use_state_eq(|| false);
    use_effect_with(is_working, {
        let is_slow = is_slow.setter();
        move |&is_working| {
            is_slow.set(false);
            let timer = is_working.then(|| Timeout::new(MOMENT, move || is_slow.set(true)));
            move || drop(timer)
        }
    });
    is_working && *is_slow
}

/// `value`, as it was the last time that it might not wait.
#[hook]
pub(crate) fn use_deferred<T: Clone + 'static>(value: T, may_wait: bool) -> T {
    let held = use_mut_ref(|| value.clone());
    if !may_wait {
        held.replace(value);
    }
    held.borrow().clone()
}
