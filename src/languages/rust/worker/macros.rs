//! The macros that a solution's generated table consists of. A solution may shadow any name, so paths are absolute.

/// Defines the program's entry point, given the numbers of the modules.
#[macro_export]
macro_rules! define_main {
    ($should_run_destructors:literal; $($module:literal)*) => {
        pub struct KataModule<const N: usize>;

        const _: () = {
            #[export_name = "main"]
            extern "C" fn kata_main() -> i32 {
                const MODULES: &[(&str, &[$crate::Member])] = &[$((
                    <KataModule<$module> as $crate::Module>::PATH,
                    <KataModule<$module> as $crate::Module>::MEMBERS,
                )),*];
                $crate::run_server(MODULES, $should_run_destructors)
            }
        };
    };
}

/// A member that evaluates `$call`, or one that cannot be used because of `$reason`.
#[macro_export]
macro_rules! define_member {
    ($kind:ident $owner:literal $name:literal $count:literal $can_retain:literal |$arguments:ident| $call:expr) => {
        $crate::define_member!(@new $kind $owner $name $count $can_retain ::std::result::Result::Ok(|$arguments| {
            use $crate::probes::*;
            let kata_result = $call;
            let kata_result = (&&&&KataProbe::from_reference(&kata_result)).kata_unwrap_result(kata_result);
            (&&&&&&KataProbe::from_reference(&kata_result)).kata_encode_result(kata_result)
        }))
    };
    ($kind:ident $owner:literal $name:literal $count:literal $reason:literal) => {
        $crate::define_member!(@new $kind $owner $name $count false ::std::result::Result::Err($reason))
    };
    (@new $kind:ident $owner:literal $name:literal $count:literal $can_retain:literal $call:expr) => {
        $crate::Member {
            kind: $crate::Kind::$kind,
            owner: $owner,
            name: $name,
            parameter_count: $count,
            can_retain_arguments: $can_retain,
            call: $call,
        }
    };
}

/// Implements both conversions for a solution's type, given the expressions that read and build it.
#[macro_export]
macro_rules! implement_class {
    ($class:literal [$($generics:tt)*] $ty:ty [$($bounds:tt)*] $is_node:expr, |$instance:ident| $read:expr, |$value:ident| $build:expr) => {
        impl<$($generics)*> $crate::ToValue for $ty where $($bounds)* {
            fn to_value(&self) -> $crate::Value {
                use $crate::probes::*;
                let $instance = self;
                $read
            }

            fn borrow_value(&self) -> $crate::Value {
                $crate::borrow_object($class, self)
            }

            fn into_value(self) -> $crate::Value {
                $crate::wrap_object($class, self)
            }
        }

        impl<$($generics)*> $crate::FromValue for $ty where $($bounds)* {
            const IS_NODE: bool = $is_node;
            const IS_CLASS: bool = true;

            fn from_value(kata_value: &$crate::Value) -> ::std::option::Option<Self> {
                use $crate::probes::*;
                $crate::take_object(kata_value, |$value| $build)
            }
        }
    };
}

/// A struct has one shape, with an empty variant name. An enum has a shape for each variant.
///
/// The clause in parentheses is present for a node, whose fields other than its value and links start at their defaults.
#[macro_export]
macro_rules! implement_record {
    ($class:literal $generics:tt $ty:ty [$($bounds:tt)*]
        $(($tag:literal $build:ident $flatten:ident $payload:tt [$($link:tt $link_index:literal)*] $($other_field:tt)*))?
        $($variant:literal [$($path:tt)*] { $($index:literal $name:literal $field:tt $binding:ident: $field_type:ty,)* })*
    ) => {
        $crate::implement_class!($class $generics $ty [$($bounds)*] false $(|| !$tag.is_empty())?, |kata_instance| {
            $(if $crate::is_container_declared($tag) {
                return $crate::$flatten(kata_instance, |kata_node| {
                    let mut kata_links = [::std::option::Option::None; 2];
                    $(kata_links[$link_index] = $crate::Link::get_node(&kata_node.$link);)*
                    ($crate::ToValue::to_value(&kata_node.$payload), kata_links)
                });
            })?
            match *kata_instance {
                $($($path)* { $($field: ref $binding),* } => {
                    $crate::build_record($class, $variant, &[$($name),*], &|kata_index| match kata_index {
                        $($index => (&&KataProbe::from_reference($binding)).kata_read_field($binding),)*
                        _ => $crate::Value::Null,
                    })
                })*
            }
        }, |kata_value| {
            $(if $crate::has_node_values(kata_value) {
                return $crate::$build(kata_value, |kata_item, mut kata_links| ::std::option::Option::Some(Self {
                    $payload: $crate::FromValue::from_value(kata_item)?,
                    $($link: <_ as $crate::Link<Self>>::from_node(kata_links[$link_index].take()),)*
                    $($other_field: ::std::default::Default::default(),)*
                }));
            })?
            $(if $crate::has_shape(kata_value, $class, $variant, <[&str]>::len(&[$($name),*])) {
                return ::std::option::Option::Some($($path)* {
                    $($field: (&&KataProbe::<$field_type>(::std::marker::PhantomData))
                        .kata_decode_field($crate::find_field(kata_value, $name, $index))?),*
                });
            })*
            ::std::option::Option::None
        });
    };
}
