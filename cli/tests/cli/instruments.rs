//! Tables as loggers, oscilloscopes and public data sets write them. All values are made up.

use serde_json::json;

use crate::csv::{ENCODE, read};
use crate::{Folder, words};

const TOA5: &str = r#""TOA5","Ridge","CR300","4711","CR300.Std.10","CPU:ridge.CR300","999","Daily"
"TIMESTAMP","RECORD","Rain_Tot","Soil_Avg"
"TS","RN","mm","Deg C"
"","","Tot","Avg"
"2023-03-01 00:00:00",7,0.5,"NAN"
"2023-03-02 00:00:00",8,0,3.25
"#;

const NASA_POWER: &str = "\
-BEGIN HEADER-
Dates (month/day/year): 01/01/2020 through 01/02/2020
Location: Latitude  48.5   Longitude 9.25
Value for missing data: -999
T2M     Temperature at 2 Meters (C)
-END HEADER-
YEAR,DOY,T2M
2020,1,1.5
2020,2,-999.0
";

const PVGIS: &str = "\
Latitude (decimal degrees): 45.000
Elevation (m):\t250
month,year
1,2007
2,2012
3,2009
time(UTC),T2m,RH,G(h)
20070101:0000,2.5,80,0
20070101:0100,2.25,81.5,0

T2m: 2-m air temperature (degree Celsius)
G(h): Global irradiance, horizontal (W/m2)

PVGIS (c) European Union, 2001-2024
";

const NOAA_COMMENTS: &str = "\
# Monthly means, from 1958, in ppm
# Days with no reading: 3 of 31
#
# year month mean
 1958    3   315.75
 1958    4   317.5
";

const BUOY: &str = "\
#YY  MM DD WSPD
#yr  mo dy m/s
2024 01 01  5.5
2024 01 02   MM
";

const STATION: &str = "\
690150,\"A STATION\",CA,-8.0,34.3
Date,Time,GHI,Source
01/01/1988,01:00,0,E
01/01/1988,02:00,12,E
";

#[test]
fn a_table_is_found_between_its_metadata_and_its_legend() {
    const CLEAN: &str = "t,v\n0.0,1.5\n1.0,2.5\n";
    for (text, options, values) in [
        (TOA5, "", "RECORD,Rain_Tot,Soil_Avg\n7.0,0.5,NaN\n8.0,0.0,3.25\n"),
        (TOA5, "--header 2 --column rain_tot", "Rain_Tot\n0.5\n0.0\n"),
        (NASA_POWER, "--missing -999", "YEAR,DOY,T2M\n2020.0,1.0,1.5\n2020.0,2.0,NaN\n"),
        (PVGIS, "", "T2m,RH,G(h)\n2.5,80.0,0.0\n2.25,81.5,0.0\n"),
        (NOAA_COMMENTS, "", "year,month,mean\n1958.0,3.0,315.75\n1958.0,4.0,317.5\n"),
        (BUOY, "--missing MM --column wspd", "WSPD\n5.5\nNaN\n"),
        (STATION, "", "GHI\n0.0\n12.0\n"),
        (
            "x-axis,1,2\nsecond,Volt,Volt\n-1E-0,+5E-1,+1.25\n",
            "",
            "second,Volt,Volt_2\n-1.0,0.5,1.25\n",
        ),
        ("Model,DSO5\nFirmware,1.2\nPoints,2\nUnit,V\nt,v\n0,1.5\n1,2.5\n", "", CLEAN),
        ("Serial,123\nPeriod,60\nt,v\n0,1.5\n1,2.5\n", "", CLEAN),
        ("Serial,123\nPeriod,60\n0,1.5\n1,2.5\n", "", "0.0,1.5\n1.0,2.5\n"),
        ("Gain,1.5\n0,1.5\n1,2.5\n", "--header 0", "0.0,1.5\n1.0,2.5\n"),
        ("Serial,123\n12:00,15\n12:01,25\n", "", "'2\n15.0\n25.0\n"),
        ("t,v\n0,1.5\n1,2.5\nTotal,4\n", "", CLEAN),
        ("who,n\nTotal,3\nmen,1\nTotal,4\n", "", "n\n3.0\n1.0\n4.0\n"),
        ("2024-05-01\n0,1.5\n1,2.5\n", "", "0.0,1.5\n1.0,2.5\n"),
        ("at,t,v\npier,0,1.5\ndock,1,2.5\n\nCount,2\n", "--allow-missing", CLEAN),
        ("t,v\n0,1.5\nt,v\n1,2.5\n", "", CLEAN),
        ("t,v\n0,1.5\n# power cut\n1,2.5\n", "", CLEAN),
        ("t,v\nms,kPa\n0,1.5\n1,2.5\n", "", CLEAN),
        ("Rate,5\nt,v\n(days),[lux]\n\n0,1.5\n1,2.5\n", "", CLEAN),
        ("\"t\" \"v\"\n\"pier\" 0 1.5\n\"dock\" 1 2.5\n", "", CLEAN),
        ("# Flow\nby\t7_00065\n5s\t14n\nA\t1.5\nA\t2.5\n", "--header 2", "7_00065\n1.5\n2.5\n"),
        ("# Flow\nby\t7_00065\tv\n5s\t15s\t14n\nA\t0\t1.5\n", "--column v", "v\n1.5\n"),
        (
            "t  v  w\n   mm mm/h\n0 1 7\n1 2 8\n2 4 9 Estimated\n",
            "--column v",
            "v\n1.0\n2.0\n4.0\n",
        ),
        ("q,at,t,v\n1999 Q4,11 AM,0,1.5\n2000 Q1,3pm,1,2.5\n", "", CLEAN),
        ("pack,t,v\n250 g,0,1.5\n2 kg,1,2.5\n", "--skip-column pack", CLEAN),
        ("Points,2,,0,1.5\nProbe,P1,,1,2.5\n", "--skip-column 2", "'4,'5\n0.0,1.5\n1.0,2.5\n"),
        ("fill,t,v\nzero,0,1.5\nmean,1,2.5\n", "--skip-column fill", CLEAN),
        ("who,t,v\nIda,0,1.5\nMax,1,2.5\n", "", CLEAN),
        ("t,v\n0,1.5\n1,2.5\nEnd of log\n", "", CLEAN),
        ("t,v\n0,1.5\n1,2.5\n\nMean,2\n", "", CLEAN),
        ("t;v;\n0;1,5;\n1;2,5;\nSource: a lab;;\n", "", CLEAN),
        ("day t v\n2024-05-01 0 1.5\n2024-05-02 1 2.5\n", "", CLEAN),
        ("Time (s)  Level (V)\n0 1.5\n1 2.5\n", "", "0.0,1.5\n1.0,2.5\n"),
        ("t,v\n0,ERR\n1,ERR\n2,2.5\n", "--missing ERR", "t,v\n0.0,NaN\n1.0,NaN\n2.0,2.5\n"),
    ] {
        assert_eq!(read(text, options), values, "{text}");
        assert_eq!(read(text.replace('\n', "\r\n"), options), values, "{text}");
    }
}

#[test]
fn lists_from_programs_are_read() {
    for (text, options, values) in [
        ("[0.5, 1, 2.5]\n", "", "0.5,1.0,2.5\n"),
        ("[ 0.5 -1.   2.5]\n", "", "0.5,-1.0,2.5\n"),
        ("[[1, 2],\n [3, 4]]\n", "", "1.0,2.0\n3.0,4.0\n"),
        ("[\n  0.5,\n  1.5\n]\n", "", "in\n0.5\n1.5\n"),
        ("0.5,1.5;\n2.5,3.5;\n", "", "0.5,1.5\n2.5,3.5\n"),
        ("0,5;\n2,25;\n", "", "in\n0.5\n2.25\n"),
        ("5.0e-01 1.5e+00\n2.5e+00 3.5e+00\n", "", "0.5,1.5\n2.5,3.5\n"),
        ("0,5 1,5\n2,5 3,5\n", "--decimal comma", "0.5,1.5\n2.5,3.5\n"),
    ] {
        assert_eq!(read(text, options), values, "{text}");
    }
}

#[test]
fn a_number_that_is_neither_read_nor_explained_stops_the_command() {
    for (text, message) in [
        ("0,5 1,5\n2,5 3,5\n", "could be the space, with decimal commas, or the comma"),
        ("t,load\n0,5%\n1,7%\n", "line 2, column \"load\": \"5%\" looks like a number"),
        ("t,v\n0,2.5 V\n1,3 V\n", "\"2.5 V\" looks like a number"),
        ("0,temp=2.5\n1,temp=3\n", "\"temp=2.5\" looks like a number"),
        ("t,n\n0,\"1,234.5\"\n", "\"1,234.5\" looks like a number"),
        ("x = [0.5, 1.5, 2.5]\n", "\"x = [0.5\" looks like a number"),
        ("[1] 0.5 1.5\n", "is not a number"),
        ("1 234\n12 345\n", "could separate cells or thousands"),
        ("t,v\n0,ERR\n1,ERR\n2,2.5\n", "\"ERR\" is not a number, but \"2.5\" on line 4 is"),
        ("site,v\npier,1.5\n\",2.5\n\",3.5\ndock,4.5\n", "a quote on line 3 is closed on line 4"),
        ("v,site\n1.5,pier\n2.5,\"\n3.5,\"\n", "a quote on line 3 is closed on line 4"),
        ("t,v\nERR,1.5\n1,2.5\n2,3.5\n", "line 2, column \"t\": \"ERR\" is not a number"),
        ("ERR,1.5\n1,2.5\n2,3.5\n", "line 1: \"ERR\" is not a number"),
        ("#DIV/0!,1.5\n1,2.5\n2,3.5\n", "line 1: \"#DIV/0!\" is not a number"),
        ("nm,450,550\n1,2.5,3.5\n", "give `--header 1` if that line names the columns"),
        ("t,v,w\n0,1,\nERR,ERR,ERR\n2,3,4\n", "line 3 has text where the lines around it"),
        ("t,v\n0,1.5\n1,2.5\nERR,ERR\n", "line 4, column \"t\": \"ERR\" is not a number"),
        ("t,v\n0,1.5\n\nRun two\n1,2.5\n", "line 4 is not a row of the table, but line 5"),
        ("at,v\n9:00,1\n9:01,2\n9:02,3\n9:03|4\n", "line 5 looks like a row, but has another"),
        ("at,v\n9:00,1\n9:01,2\n9:02,3\n9:03 4\n", "line 5 looks like a row, but has another"),
        ("at,v\n9:00,1\n9:01,2\n\"9:02,3\"\n", "line 4 looks like a row"),
        ("at,v\n9:00,1\n9:01;2\n9:02;3\n", "line 2 looks like a row"),
        (&("0,1\n".repeat(9) + &"got 5 at last\n".repeat(26)), "line 35 and 25 before it"),
        ("t,wait\n0,40us\n1,7us\n", "a plain number, or give `--skip-column \"wait\"`"),
        ("at,t,v\npier,fail,off\ndock,1,2.5\n", "line 2 could be units, or a row"),
        ("t,v,w\nERR,ERR,ERR\n0,1,2\n", "give `--missing \"ERR\"`"),
        ("at,v\npier,1\ndock,4\nMean,2.5\nMax,4\n", "line 4 looks like a summary"),
        ("at,v\npier,1\ndock,4\n,5\n", "line 4 looks like a summary"),
        ("t,v\n0,1\n1,2 \n2,3,late\n", "give `--column` for each column to read"),
        ("a b c\n1.5 2 3\n4.5   6\n", "line 3 has 2 cells, but the table has 3"),
    ] {
        let error = Folder::with("in.csv", text).fail(&words(ENCODE));
        assert!(error.contains(message), "{text:?}: {error}");
    }
}

#[test]
fn no_advice_or_option_moves_or_drops_a_value() {
    let error = Folder::with("in.csv", "t,v\n0,??\n1,2\n2,3\n").fail(&words(ENCODE));
    assert!(error.contains("`--missing \"??\"`") && !error.contains("--header"), "{error}");
    let mixed = Folder::with("in.csv", "at,v\n9:00,1\n9:01,2\n9:02;3\n");
    let error = mixed.fail(&[words(ENCODE), words("--allow-missing")].concat());
    assert!(error.contains("line 4 looks like a row"), "{error}");
    assert_eq!(notes("Points,2,,0,1.5\nProbe,P1,,1,2.5\n", "--column 5"), json!([]));
    for (text, delimiter) in [("a  b  c\n1  2  3\n4     6\n", " "), ("[1, 2, 3,\n 4, 5]\n", ",")] {
        let options = ["--allow-missing", "--delimiter", delimiter];
        let error = Folder::with("in.csv", text).fail(&[&words(ENCODE)[..], &options].concat());
        assert!(error.contains("has 2 cells, but the table has 3; write `nan`"), "{error}");
    }
}

#[test]
fn dates_names_and_remarks_are_text() {
    let text = "day,at,id,host,note,v\n\
                1 May,2024-05-01T12:00Z,1st,10.0.0.1,\"two\nlines, 3 words\",1.5\n\
                2 May,1.5.2024 12:00,w[0],v1.2,,2.5\n";
    assert_eq!(read(text, ""), "v\n1.5\n2.5\n");
}

fn notes(text: impl AsRef<[u8]>, options: &str) -> serde_json::Value {
    Folder::with("in.csv", text).json(&[words(ENCODE), words(options)].concat())["notes"].take()
}

#[test]
fn the_lines_that_were_left_out_are_named() {
    assert_eq!(notes(TOA5, "")[1], "left out the text in lines 3 to 4; line 2 is the header");
    assert_eq!(notes(PVGIS, "")[1], "left out the text in lines 11 to 14, below the table");
    assert_eq!(
        notes("450,550\n0.5,0.25\n", ""),
        json!(["line 1 was read as values; give `--header 1` if it names the columns"])
    );
    assert!(notes("town,1990,2000\nAsh,15,16\n", "")[0].to_string().contains("`--header 1`"));
    assert!(notes("1,5\n2,25\n", "")[0].to_string().contains("give `--decimal comma`"));
    assert_eq!(read("450,550\n0.5,0.25\n", "--header 1"), "'450,'550\n0.5,0.25\n");
}

#[test]
fn a_likely_marker_is_pointed_out() {
    for marker in ["-9999", "-99.99", "999.0", "-32768", "9.9E+37"] {
        let text = format!("v\n{marker}\n20.5\n21\n");
        let note = notes(&text, "")[0].to_string();
        assert!(note.contains(&format!("give `--missing {marker}`")), "{note}");
        assert_eq!(read(text, &format!("--missing {marker}")), "v\nNaN\n20.5\n21.0\n");
    }
    assert!(notes("sun\n0\n1100\n-999\n", "")[0].to_string().contains("--missing -999"));
    assert_eq!(notes("hpa\n985.5\n999.9\n995\n", ""), json!([]));
}

#[test]
fn another_encoding_is_named_and_never_guessed() {
    let text = b"T \xB0C,Rain\n20.5,1\n";
    assert!(notes(text, "")[0].to_string().contains("line 1 is not UTF-8 text"));
    assert_eq!(read(text, "--encoding windows-1252"), "T °C,Rain\n20.5,1.0\n");
    let wide = Vec::from_iter("v\n1.5\n".encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(read(&wide, "--encoding utf-16le"), "v\n1.5\n");
    for (text, options, message) in [
        (&wide[..], "", "give `--encoding`"),
        (text, "--column T°C", "the file is not UTF-8 text"),
        (text, "--encoding runes", "\"runes\" is not an encoding"),
    ] {
        let error = Folder::with("in.csv", text).fail(&[words(ENCODE), words(options)].concat());
        assert!(error.contains(message), "{error}");
    }
}
