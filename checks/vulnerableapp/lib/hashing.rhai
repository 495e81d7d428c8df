// A password hash that resists cracking is slow by design, and that shows from outside even when the hash does not.

const MARGIN_MS = 15;

// Whether `first`, the answer to a guess, and further answers to `guess` all take longer than the fastest answer to
// `idle`, which hashes nothing. Noise only adds time, so one quick guess settles it, and the smaller the delay is
// beside the noise, the more guesses must show it.
fn is_slow(first, guess, idle) {
    let quickest = first.ms;
    let idling = [idle.call().ms, idle.call().ms];
    for guesses in 2..=12 {
        quickest = min(quickest, guess.call().ms);
        idling += [idle.call().ms, idle.call().ms];
        idling.sort();
        let delay = quickest - idling[0];
        if delay < global::MARGIN_MS { return false; }
        if delay * guesses >= max(300, 8 * idling[-1]) { break; }
    }
    true
}
