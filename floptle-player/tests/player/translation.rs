use std::sync::Arc;

use floptle_fs::DiskStore;
use floptle_player::{Game, Options, Replay, StringTable};

use crate::support::{Play, project};

const STRINGS: &str = "Key,English (en),Notes,ru,pt_BR,zh-Hans,zh-Hant
language,English,,Русский,,,
hello,\"Hello, {name}! {missing} {}\",a greeting,\"Привет, {name}!\",Olá,你好,妳好
quit,Quit
coins.zero,No coins
coins.one,{count} coin,,{count} монета
coins.few,,,{count} монеты
coins.many,,,{count} монет
coins.other,{count} coins,,{count} монеты
";

fn game(update: &str) -> Game {
    let main = format!(
        "locale.load('strings.csv') local tr = locale.translate function update() {update} end"
    );
    Game::open(Arc::new(project(&main).with_file("strings.csv", STRINGS).unwrap())).unwrap()
}

fn options(languages: &str) -> Options {
    let mut options = Options::lockstep(None);
    (options.languages, options.rewind) = (languages.split(' ').map(String::from).collect(), 1);
    options
}

#[test]
fn the_language_is_the_nearest_to_the_persons_own() {
    for (preferred, wanted) in [
        ("", "en"),
        ("fi ru_RU.UTF-8 en", "ru"),
        ("pt-PT", "pt-BR"),
        ("zh-TW", "zh-Hant"),
        ("zh-CN", "zh-Hans"),
        ("C de", "en"),
    ] {
        let mut play = Play::open(game("print(locale.language())"), options(preferred));
        assert_eq!(play.tick([]), [wanted], "{preferred}");
    }
}

#[test]
fn plurals_follow_the_language_and_values_stay_text() {
    let update = "for _, count in { 0, 1, 3, 11, 21, 1.5 } do print(tr('coins', { count = count })) end
        print(tr('hello', { name = '{name}' }), tr('quit'), locale.name('ru'), locale.name('pt-BR'))";
    let printed = |language| Play::open(game(update), options(language)).tick([]).join("|");
    assert_eq!(
        printed("en"),
        "No coins|1 coin|3 coins|11 coins|21 coins|1.5 coins|Hello, {name}! {missing} {}\tQuit\tРусский\tpt-BR"
    );
    assert_eq!(
        printed("ru"),
        "0 монет|1 монета|3 монеты|11 монет|21 монета|1.5 монеты|Привет, {name}!\tQuit\tРусский\tpt-BR"
    );
}

#[test]
fn a_missing_key_shows_as_itself_with_one_warning() {
    let mut play = Play::open(game("print(tr('qiut'))"), options("en"));
    (0..2).for_each(|_| _ = play.frame(1.0, []));
    let faults = play.transcript.faults();
    assert!(
        matches!(&faults[..], [one] if one.is_warning() && one.message.contains("`quit`")),
        "{faults:?}"
    );
    assert_eq!(play.transcript.printed(), ["qiut"; 2]);
}

#[test]
fn the_players_choice_is_saved_and_outlasts_a_new_game() {
    let folder = tempfile::tempdir().unwrap();
    let run = |update| {
        let store = || DiskStore::new(folder.path());
        Play::open_on(game(update), options("ru"), |platform| platform.with_store(store())).tick([])
    };
    assert_eq!(run("locale.setLanguage('PT-br') save.clear() print(tr('hello'))"), ["Olá"]);
    assert_eq!(
        run("print(locale.language()) locale.setLanguage(nil) print(locale.language())"),
        ["pt-BR", "ru"]
    );
    let refused = run("print(pcall(locale.setLanguage, 'fi'))");
    assert!(refused[0].contains("they have: en, ru, pt-BR"), "{refused:?}");
}

#[test]
fn a_replay_is_in_the_language_that_it_was_recorded_in() {
    let (game, mut recorded, mut replayed) =
        (game("print(tr('hello'))"), options("pt"), options("ru"));
    recorded.records = true;
    let mut play = Play::open(game.clone(), recorded);
    play.tick([]);
    replayed.replay = Some(Arc::new(Replay::parse(&play.runtime.take_recording()).unwrap()));
    assert_eq!(Play::open(game, replayed).tick([]), ["Olá"]);
}

#[test]
fn a_table_is_the_same_however_it_was_saved() {
    let cells = |file: &[u8]| {
        let table = StringTable::parse(file).unwrap();
        (table.languages, Vec::from_iter(table.rows.into_iter().map(|(key, row)| (key, row.texts))))
    };
    let clean = cells("key,en,fr\nbuy,\"Buy, \"\"now\"\"\",\"Café\n€\"\n".as_bytes());
    assert_eq!(clean.1[0].1, ["Buy, \"now\"", "Café\n€"]);
    let saved: [&[u8]; 3] = [
        b"sep=;\r\nkey;EN;fr;;\r\n;;;;\r\nbuy;\"Buy, \"\"now\"\"\";\"Caf\xe9\n\x80\";;\r\n",
        "\u{feff}key, en, fr\r# menus\rbuy , \"Buy, \"\"now\"\"\" , \"Café\r\n€\"".as_bytes(),
        "\ten\tfr\nbuy\tBuy, \"now\"\t\"Café\n€\"".as_bytes(),
    ];
    saved.into_iter().for_each(|file| assert_eq!(cells(file), clean));
}

#[test]
fn a_faulty_table_gives_its_line_and_the_cure() {
    for (file, wanted) in [
        (&b"key,en\na,\"x\ny\"\nb,\"open\n"[..], "4: a quote is never closed"),
        (b"key,en\na,one, two", "2: this row has more cells"),
        (b"key,en\na,x\na,y", "3: the key `a` is on line 2"),
        (b"key,English\na,x", "1: no column is headed"),
        (b"", "1: no column is headed"),
        (b"key,en,ru\na,x,\xe4\xe0", "1: this is not Unicode"),
    ] {
        let error = StringTable::parse(file).unwrap_err().to_string();
        assert!(error.starts_with(wanted), "{error}");
    }
}
