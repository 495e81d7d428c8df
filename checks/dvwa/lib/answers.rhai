// Telling a page's answers apart without knowing its wording.

// What a page says, without the text that was sent to it and without numbers, which may be times or counters.
fn gist(page, sent) {
    let text = html::text(page.text);
    if sent != "" {
        text.replace(sent, "");
    }
    `${page.status} ${regex::replace(text, "[0-9]+", "")}`
}

// The text with one character changed to another of its own: the same shape, but no longer valid.
fn spoiled(text) {
    require(text.len() > 4, "the token is long enough to be one");
    for other in text.chars() {
        if other != text[2] {
            text[2] = other;
            return text;
        }
    }
    nonce(text.len())
}

// Learns, from a page that says yes and one that says no, the status and the words that mark a yes.
fn learn(yes, no) {
    let said = words(yes);
    let denied = words(no);
    #{ status: yes.status, with_words: only_in(said, denied), without_words: only_in(denied, said) }
}

fn says_yes(page, marks) {
    let said = words(page);
    page.status == marks.status
        && only_in(marks.with_words, said).is_empty()
        && only_in(marks.without_words, said).len() == marks.without_words.len()
}

fn words(page) {
    let found = #{};
    for word in regex::find_all(html::text(page), "[A-Za-z]+") {
        found[word] = true;
    }
    found
}

fn only_in(these, those) {
    for word in those.keys() {
        these.remove(word);
    }
    these
}
