${banner}
//
// Names with `_impl_` are private.

${functions}
