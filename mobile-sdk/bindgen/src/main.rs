//! UniFFI's generator, at the version that the bridge is built with.

fn main() {
    uniffi::uniffi_bindgen_main()
}
