//! Ctrl-C and `kill` end the command as they would by default, but leave no temporary file.

use signal_hook::consts::{SIGINT, SIGTERM};

pub fn clean_up_on_signals() -> std::io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    std::thread::Builder::new().spawn(move || {
        for signal in &mut signals {
            picofloat_files::discard_unfinished_files();
            signal_hook::low_level::emulate_default_handler(signal).ok();
        }
    })?;
    Ok(())
}
