//! CSV as people save it.

use crate::{Folder, words};

pub const ENCODE: &str = "encode tf32 in.csv -o out.safetensors";

/// The file, after a trip through a format that holds its values.
#[track_caller]
pub fn read(text: impl AsRef<[u8]>, options: &str) -> String {
    let folder = Folder::with("in.csv", text);
    folder.run(&[words(ENCODE), words(options)].concat());
    folder.run(&words("decode out.safetensors -o back.csv"));
    folder.text("back.csv")
}

#[test]
fn each_dialect_gives_the_clean_files_result() {
    const CLEAN: &str = "a,b\n1.5,-2.0\n0.25,40.0\n";
    for text in [
        CLEAN,
        "a;b\n1,5;-2\n0,25;40",
        "\u{FEFF}a,b\r\n1.5,-2\r\n\r\n0.25,40\r\n",
        "a,b\r1.5,-2\r.25,+4E1\r",
        "a\tb\n1,5\t\u{2212}2\n0,25\t40\n",
        "sep=;\na;b\n1.5;-2\n0.25;40\n",
        "a,b\n\"1,5\",\"-2\"\n\"0,25\",\"40\"\n",
        "Log of June\na,b\n1.5,-2\n,\n  \n0.25,40\n\n\n",
        "Log, June 2024\n\na,b\n1.5,-2\n0.25,40\n",
        "Log;;;\nRate;100;;\n;;;\nday;a;note;b\n1.6.2024;1,5;\"x;\ny\";-2\n2.6.2024;0,25;;40\n",
        "# a, b,\n 1.5, -2,\n 0.25, 40,\n",
    ] {
        assert_eq!(read(text, ""), CLEAN, "{text:?}");
    }
    let utf16 =
        format!("\u{FEFF}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    assert_eq!(read(utf16, ""), CLEAN);
    assert_eq!(read(b"a,b,unit\n1.5,-2,\xB0C\n0.25,40,\xB0C\n", ""), CLEAN);
    assert_eq!(read("a,b\nm,kg\n1.5,-2\n0.25,40\n", "--header 1"), CLEAN);
    assert_eq!(read("a b\n1.5 -2\n0.25 40\n".replace(' ', ":"), "--delimiter :"), CLEAN);
    assert_eq!(read("tags;a;b\nx,1,2,3,4;1.5;-2\ny,5,6,7;0.25;40\n", ""), CLEAN);
    assert_eq!(read("Rate,100\n".repeat(300) + CLEAN, "--header 301"), CLEAN);
    for spaced in ["  a   b\n1.5  -2 \n0.25 40\n", "# a b\n1.5 -2\n0.25 40\n"] {
        let folder = Folder::with("in.csv", spaced);
        folder.run(&[&words(ENCODE)[..], &["--delimiter", " "]].concat());
        folder.run(&words("decode out.safetensors -o back.csv"));
        assert_eq!(folder.text("back.csv"), CLEAN);
    }
}

#[test]
fn shapes_and_choices() {
    assert_eq!(read("1,2,3\n4,5,6\n", ""), "1.0,2.0,3.0\n4.0,5.0,6.0\n");
    assert_eq!(read("A title\n1.5,2\n4,5\n", ""), "1.5,2.0\n4.0,5.0\n");
    assert_eq!(read("1\n2\n", ""), "in\n1.0\n2.0\n");
    assert_eq!(read("A title\nlux\n1\n", ""), "lux\n1.0\n");
    assert_eq!(read("1,2,3\n4,5,6\n", "--column 3"), "'3\n3.0\n6.0\n");
    assert_eq!(read("a,Lux,c\n1,2,\nx,4,5\n", "--column lux"), "Lux\n2.0\n4.0\n");
    assert_eq!(read("a,b\n1,2\n,\n3,4", "--allow-missing"), "a,b\n1.0,2.0\nNaN,NaN\n3.0,4.0\n");
    assert_eq!(read(",0,1\n0,5,6\n1,7,8\n", "--column 1"), "'1\n6.0\n8.0\n");
    assert_eq!(read("t,v\n1,\n2,\n", ""), "t\n1.0\n2.0\n");
    assert_eq!(read("a,0-9\n1,2\n", "--header 1 --column 2"), "0-9\n2.0\n");
    assert_eq!(read("a,a,a_2\n1,2,3\n", ""), "a,a_3,a_2\n1.0,2.0,3.0\n");
    assert_eq!(read("'3\n3.0\n", ""), "'3\n3.0\n");
    assert_eq!(read("NA,-\n1,2\n", "--header 0 --allow-missing"), "NaN,NaN\n1.0,2.0\n");
    assert_eq!(read("x\n1,5\n2,25\n", "--decimal comma"), "x\n1.5\n2.25\n");
    assert_eq!(read("x;y\n1,125;2\n", "--decimal comma"), "x,y\n1.125,2.0\n");
    assert_eq!(read("x\n1.125\n", ""), "x\n1.125\n");
    assert_eq!(read("a,b\n1,\nNA,2\n3,4", "--allow-missing"), "a,b\n1.0,NaN\nNaN,2.0\n3.0,4.0\n");
    assert_eq!(read("x\nnAn\nINF\n-Infinity\n", ""), "x\nNaN\ninf\n-inf\n");
    assert_eq!(read("=a+1,\"a,\"\"b\"\n1,2\n", ""), "'=a+1,\"a,\"\"b\"\n1.0,2.0\n");
}

#[test]
fn what_is_ambiguous_is_refused_with_its_line() {
    let (long, wide) = (format!("a\n1\n{}\n", "1".repeat(1 << 21)), "1,".repeat(70_000));
    for (text, message) in [
        ("a,b\r\n1,2\r\n\r\n3,\r\n", "line 4, column \"b\": the cell is empty"),
        ("a,b\n\n\n1,\n3,4\n", "line 4, column \"b\": the cell is empty"),
        ("a,b\n1,2\n3\n", "line 3, column \"b\": the cell is empty"),
        ("a\n1\n\"\"\n", "line 3, column \"a\": the cell is empty"),
        ("a,b\n\"x\ny\",2\nz,oops\nz,3", "line 4, column \"b\": \"oops\" is not a number"),
        ("a,b\n1,2\n3,4,x\n6,7", "line 3 has 3 cells, but the table has 2"),
        ("x\n1,5\n2,25\n", "line 2 has more cells than line 1 has names: give `--decimal comma`"),
        ("a;b\n1,234;2\n", "line 2, column \"a\": the comma in \"1,234\" could be decimal"),
        ("a;b\n1.234;2,5\n", "line 2, column \"a\": the point in \"1.234\" could be decimal"),
        ("a;b\n1,5;2\n1.5;2\n", "line 3, column \"a\": \"1.5\" and \"1,5\" on line 2"),
        ("Site,Pier\nt,v\n1,2\n", "lines 1 and 2 could each be the header"),
        ("lux\nERR\n1\n", "lines 1 and 2 could each be the header"),
        ("0,1\n0.5,0.25\n", "line 1 could be values or the columns' numbers"),
        ("NA,NA\n1,2\n", "line 1 could be missing values or the columns' names"),
        ("a,b\n1,x\n2,\"y\n3,z\n", "line 3 opens a quote that is never closed"),
        ("a\nx\n", "no column of numbers: line 2: \"x\" is not a number"),
        ("\"1,234.5\"\n1\n2", "line 1, column \"1\": \"1,234.5\" is not a number"),
        ("1 234\n1\n2", "line 1, column \"1\": \"1 234\" is not a number"),
        ("lux\n1.2.3\n1\n2", "line 2, column \"lux\": \"1.2.3\" is not a number"),
        ("a,b\n", "no rows of numbers"),
        ("\n", "it is empty"),
        (&long, "line 3 is longer than the limit of 1048576 bytes"),
        (&wide, "70000 columns; the limit is 65536"),
    ] {
        let error = Folder::with("in.csv", text).fail(&words(ENCODE));
        assert!(error.contains(message), "{:?}: {error}", &text[..text.len().min(40)]);
    }
}

#[test]
fn what_is_left_out_is_said() {
    let folder = Folder::with("in.csv", "My log\nname,a,a\nx,1,2\nTotal,1,2\n");
    let notes = [
        "the columns that repeat a name are now \"a_2\"",
        "left out the text in line 1; line 2 is the header",
        "left out the total in line 4",
        "left out the columns that are not numbers: \"name\"",
    ];
    assert_eq!(folder.json(&words(ENCODE))["notes"], serde_json::json!(notes));
}

#[test]
fn options_hide_no_fault() {
    for (text, options, message) in [
        ("lux\n1.2.3\n1\n2", "--header 1", "line 2, column \"lux\": \"1.2.3\" is not a number"),
        ("1.2.3\n1\n2", "--header 0", "line 1, column \"1\": \"1.2.3\" is not a number"),
        ("minute,lux\n", "--column lux", "no rows of numbers"),
    ] {
        let error = Folder::with("in.csv", text).fail(&[words(ENCODE), words(options)].concat());
        assert!(error.contains(message), "{text:?}: {error}");
    }
}

#[test]
fn a_row_that_is_commented_out_is_not_values() {
    let folder = Folder::with("in.csv", "# a b\n1 2\n# 3 4\n5 6\n");
    let error = folder.fail(&[&words(ENCODE)[..], &["--delimiter", " "]].concat());
    assert!(error.contains("line 3 is not a row"), "{error}");
}

#[test]
fn blank_rows_among_the_values_are_counted() {
    for (text, rows, line) in [
        ("lux\n1\n\n3\n\n", "1 blank row", 3),
        ("a,b\r\n1,2\r\n3,4\r\n,\r\n\r\n5,6\r\n", "2 blank rows", 4),
        ("a,b\n1,\"2\n\"\n3,4\n\n5,6", "1 blank row", 5),
        ("a,b\n,\n1,2\n,\n\n", "2 blank rows", 2),
    ] {
        let note = format!("left out {rows} among the values, the first on line {line}");
        let report = Folder::with("in.csv", text).json(&words(ENCODE));
        assert_eq!(report["notes"], serde_json::json!([note]), "{text:?}");
    }
}
