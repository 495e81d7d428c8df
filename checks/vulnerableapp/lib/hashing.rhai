// A password hash that resists cracking is slow by design, and that shows from outside even when the hash does not.

const MARGIN_MS = 15;

// Whether every answer to `guess` takes longer than the fastest answer to `idle`, which hashes nothing. Noise only adds
// time, so one quick guess settles it, and the smaller the delay is beside the noise, the more guesses must show it.
fn is_slow(idle, guess) {
    let usual = idle.call().ms;
    let noise = 0;
    let quickest = 1000000;
    for round in 1..=12 {
        quickest = min(quickest, guess.call().ms);
        for ms in [idle.call().ms, idle.call().ms] {
            usual = min(usual, ms);
            noise = max(noise, ms);
        }
        if round == 1 { continue; }
        let delay = quickest - usual;
        if delay < global::MARGIN_MS { return false; }
        if delay * round >= max(300, 8 * noise) { break; }
    }
    true
}
