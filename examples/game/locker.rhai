// The locker service, over raw TCP: `PUT name key text` stores a text, and `GET name key` returns it.

fn ask(command) {
    let locker = tcp::connect();
    assert_eq(locker.read_line(), "locker ready", "the locker greets");
    locker.send_line(command);
    locker.read_line()
}

fn put(flag, store) {
    let state = #{ flag_id: nonce(), key: nonce(20) };
    assert_eq(ask(`PUT ${state.flag_id} ${state.key} ${flag}`), "OK", "a text can be stored");
    state
}

fn get(flag, store, state) {
    assert_eq(ask(`GET ${state.flag_id} ${state.key}`), `OK ${flag}`, "the key opens its locker");
}

fn check() {
    assert_eq(ask(`GET ${nonce()} ${nonce(20)}`), "ERR no such locker", "an unknown locker is reported");
}
