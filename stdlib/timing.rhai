// Timing against a baseline. Noise only ever adds time, so the fastest answer is the true one.

fn fastest(times, send) {
    let best = send.call().ms;
    for _again in 1..times {
        best = min(best, send.call().ms);
    }
    best
}

fn slower(baseline_ms, margin_ms, send) {
    for _attempt in 0..3 {
        if send.call().ms < baseline_ms + margin_ms {
            return false;
        }
    }
    true
}
