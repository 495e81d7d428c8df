// A time as Java's Date prints it, such as "Thu Jan 1 00:00:00 GMT 1970".
fn java_date(ms) {
    let seconds = ms / 1000;
    let days = seconds / 86400;
    let weekday = ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"][days % 7];
    let year = 1970;
    while days >= 365 + leap_days(year) {
        days -= 365 + leap_days(year);
        year += 1;
    }
    let lengths = [31, 28 + leap_days(year), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let month = 0;
    while days >= lengths[month] {
        days -= lengths[month];
        month += 1;
    }
    let name = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"][month];
    let time = `${two_digits(seconds / 3600 % 24)}:${two_digits(seconds / 60 % 60)}:${two_digits(seconds % 60)}`;
    `${weekday} ${name} ${days + 1} ${time} GMT ${year}`
}

fn leap_days(year) {
    if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) { 1 } else { 0 }
}

fn two_digits(number) {
    if number < 10 { `0${number}` } else { `${number}` }
}
