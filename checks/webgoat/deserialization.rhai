// The token is deserialized as any class it names, and one class runs a command while it is read.
// Fixed when a harmless token is still read and that class's `sleep` no longer delays the answer.
import "std/timing" as timing;
import "lib/account" as account;
import "lib/lesson" as lesson;

// Java's serialization format, in hex: a stream starts with aced0005, and 74 starts a string.
fn utf(text) {
    hex::encode(blob(1, 0) + blob(1, text.len()) + text.to_blob())
}

fn task(command) {
    let class = `72${utf("org.dummy.insecure.framework.VulnerableTaskHolder")}000000000000000202`;
    let fields = `00024c${utf("taskAction")}74${utf("Ljava/lang/String;")}4c${utf("taskName")}71007e0001`;
    `aced000573${class}${fields}787074${utf(command)}74${utf(nonce())}`
}

fn send(user, stream) {
    user.post("/InsecureDeserialization/task", #{ form: #{ token: base64::encode(hex::decode(stream)) } })
}

precondition {
    let user = account::user();
    let text = send(user, `aced000574${utf(nonce())}`);
    let noise = send(user, hex::encode(nonce()));
    assert(lesson::answered(text) && lesson::told_apart(text, noise), "a serialized string is read");
}

exploit {
    // No baseline: an answer that comes sooner than the sleep proves that it did not run.
    for gap in [" ", "\t"] {
        let stream = task(`sleep${gap}1.0${random_int(0, 999)}`);
        assert(!timing::slower(0, 1000, || send(user, stream)), "the token's command does not run");
    }
}
