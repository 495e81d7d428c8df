// The database console that the app's lessons send their readers to. The app has no sign-up and no change of
// password, so this is the only place where its administrator can add an account or set one.

// Runs the statements, and returns the cells of what they select.
fn run(sql) {
    let browser = http::session();
    let door = browser.get("/h2/");
    require(regex::is_match(door, `login\.jsp\?jsessionid=`), "the app runs with SPRING_H2_CONSOLE_ENABLED=true");
    let visit = #{ jsessionid: regex::find(door, `jsessionid=(\w+)`) };
    let account = #{ driver: "org.h2.Driver", url: "jdbc:h2:mem:testdb", user: "admin", password: "hacker" };
    let entry = browser.post("/h2/login.do", #{ query: visit, form: account });
    require(entry.text.contains("<frameset"), "the database's administrator can sign in to the console");
    let res = browser.post("/h2/query.do", #{ query: visit, form: #{ sql: sql } });
    browser.get("/h2/logout.do", #{ query: visit });
    require(res.ok && html::select(res, "#output .error").is_empty(), "the lesson's table has its stock columns");
    html::select(res, "table.resultSet td").map(|cell| cell.text)
}

// Text as an SQL literal.
fn quoted(text) {
    `'${regex::replace(text, "'", "''")}'`
}
