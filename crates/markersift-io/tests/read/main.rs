//! Reading, tested through the public interface on small files spelled out here.

mod blocks;
mod damage;
mod formats;
mod ids;
mod long;
mod measures;
mod names;
mod rules;
mod sheets;
mod values;

use std::io::{Cursor, Write};

use markersift_io::{Error, Input, ReadOptions, read_from};

/// The table that most tests save in one way or another.
const TABLE: &str = "sample,class,TP53,β-actin\ns1,ill,1.5,-20\ns2,well,0.1,\ns3,ill,1200,3e-7\n";

fn labelled() -> ReadOptions {
    ReadOptions { label: Some("class".into()), ..ReadOptions::default() }
}

fn read(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Input, Error> {
    read_from(bytes.as_ref(), "table", options)
}

fn read_with_sheet(table: &str, sheet: &str, options: &ReadOptions) -> Result<Input, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, sheet).unwrap();
    read(table, &ReadOptions { samples: Some(file.path().into()), ..options.clone() })
}

/// Ids, names, labels and values, in a form in which missing values are equal.
fn content(input: &Input) -> String {
    let (table, labels) = (&input.table, input.labels.as_ref().map(|labels| &labels.values));
    format!("{:?} {:?} {labels:?} {:?}", table.samples, table.features, table.values)
}

#[track_caller]
fn assert_is_table(input: Result<Input, Error>) {
    let expected = r#"["s1", "s2", "s3"] ["TP53", "β-actin"] Some(["ill", "well", "ill"]) "#
        .to_owned()
        + "Matrix { n_rows: 3, n_columns: 2, values: [1.5, 0.1, 1200.0, -20.0, NaN, 3e-7] }";
    assert_eq!(content(&input.unwrap()), expected);
}

#[track_caller]
fn assert_refused(input: Result<Input, Error>, parts: &[&str]) {
    let message = input.unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// A workbook of named worksheets, each given as CSV. A cell `@45537` is a date, and a last line `merge B2:B3` merges.
fn workbook(worksheets: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, xml: &str| {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    };
    let types = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let (mut sheets, mut links) = (String::new(), String::new());
    for (id, (name, csv)) in worksheets.iter().enumerate() {
        sheets += &format!(r#"<sheet name="{name}" r:id="r{id}"/>"#);
        links += &format!(
            r#"<Relationship Id="r{id}" Type="{types}/worksheet" Target="worksheets/{id}.xml"/>"#
        );
        let cell = |text: &str| match (text.parse::<f64>(), text.strip_prefix('@')) {
            _ if text.starts_with('=') => format!("<c><f>{}</f><v/></c>", &text[1..]),
            (Ok(_), _) => format!("<c><v>{text}</v></c>"),
            (_, Some(days)) => format!(r#"<c s="1"><v>{days}</v></c>"#),
            _ => format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#),
        };
        let row =
            |line: &str| format!("<row>{}</row>", line.split(',').map(cell).collect::<String>());
        let (csv, merged) = csv.split_once("\nmerge ").unwrap_or((csv, "Z99"));
        let rows: String = csv.lines().map(row).collect();
        add(
            &format!("xl/worksheets/{id}.xml"),
            &format!(
                "<worksheet><sheetData>{rows}</sheetData><mergeCells><mergeCell ref=\"{merged}\"/></mergeCells></worksheet>"
            ),
        );
    }
    let root =
        format!(r#"<Relationship Id="r" Type="{types}/officeDocument" Target="xl/workbook.xml"/>"#);
    add("_rels/.rels", &format!("<Relationships>{root}</Relationships>"));
    add(
        "xl/workbook.xml",
        &format!(r#"<workbook xmlns:r="{types}"><sheets>{sheets}</sheets></workbook>"#),
    );
    add("xl/_rels/workbook.xml.rels", &format!("<Relationships>{links}</Relationships>"));
    add(
        "xl/styles.xml",
        r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="16"/></cellXfs></styleSheet>"#,
    );
    archive.finish().unwrap().into_inner()
}
