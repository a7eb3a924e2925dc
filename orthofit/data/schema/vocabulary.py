"""The words in column names that suggest a role, as `names.split_words` spells them."""

from .names import to_word_set

MAX_HOUR = 2400  # loggers write hours as hhmm

ID_WORDS = to_word_set(
    "id ids uid uuid guid fid oid pid objectid ptid key serial zip zipcode "
    "postcode rownames ptno pno pnr probennummer lfd lfdnr "
    "barcode identifier seqn fips plz postleitzahl matrikel matrikelnummer mrn isbn ean "
    "sku"
)
ENTITY_WORDS = to_word_set(
    "sample specimen subject subj patient participant respondent student person individual animal "
    "point punkt pkt punto ponto punt station stn record rec row line obs observation case run "
    "trial frame scan shot item entry sequence seq vertex node probe muestra amostra campione "
    "echantillon monster proband name nom nombre"
)
NUMBER_WORDS = to_word_set("no nr num number nummer numero nro # index idx order")
COUNTER_NAMES = to_word_set("n i j k p pt pn nb")
GROUP_WORDS = to_word_set(
    "site plot block bloc type typ tipo class classe klasse classification group grp groupe gruppe "
    "grupo category cat treatment trt species sex gender batch lot code flag status region zone "
    "rep replicate cluster label variety genotype cohort condition location standort parcelle "
    "transect quadrat operator lab instrument cultivar country state county district"
)
# Things whose "number" labels them, where "egg number" and "cell number" are counts.
NUMBERED_WORDS = GROUP_WORDS | to_word_set(
    "serial well tag tree hole core part tube vial test experiment measurement reading image std "
    "accession mouse rat fish bird donor peg marker target bottle cup slide plate"
)
# These also name measurements, so they mean a group only over a few repeated whole numbers.
CODE_WORDS = GROUP_WORDS | to_word_set(
    "groups habitat locality soil field farm lake river school hospital centre center clinic team "
    "family genus breed strain diet drug method machine season phase stage layer unit facies "
    "lithology formation colour color origin source"
)
# Names such as "SITECODE", which no punctuation or change of case splits.
COMPOUNDS = {
    word + suffix: (word, suffix)
    for word in ENTITY_WORDS | NUMBERED_WORDS | CODE_WORDS
    for suffix in ("id", "no", "nr", "num", "number", "nummer", "code", "type", "year", "date")
}
IDENTIFIER_WORDS = ID_WORDS.union(ENTITY_WORDS, NUMBER_WORDS, ("p", "pt"))
COMMENT_WORDS = to_word_set(
    "comment comments note notes remark remarks memo bemerkung bemerkungen kommentar anmerkung "
    "commentaire remarque comentario comentarios observaciones opmerking"
)
DATE_WORDS = to_word_set(
    "date datum fecha datetime timestamp zeitstempel horodatage jd mjd doy yyyymmdd hhmm hhmmss utc"
)
ELAPSED_WORDS = to_word_set(
    "time t zeit temps tiempo tempo tijd epoch elapsed seconds millis micros uptime runtime "
    "laufzeit"
)
YEAR_WORDS = to_word_set("year yr yyyy yy jahr annee ano anno jaar rok")
CLOCK_PARTS = {
    word: maximum
    for maximum, words in (
        (12, "month mon mo mm monat mois mes mese maand quarter"),
        (53, "week wk woche semaine"),
        (366, "day dy dd tag jour dia giorno dag weekday"),
        (MAX_HOUR, "hour hr hh stunde heure hora ora uur"),
        (60, "minute min mn mi minuto second sec ss sekunde"),
    )
    for word in words.split()
}
TIME_WORDS = DATE_WORDS.union(ELAPSED_WORDS, YEAR_WORDS, CLOCK_PARTS)
TIME_QUALIFIERS = to_word_set(
    "of the gps utc local unix start end sample sampling survey obs decimal julian calendar stamp "
    "s ms us ns sec min h hr elapsed"
)
TIME_UNITS = to_word_set("s ms us ns sec")
QUANTITY_WORDS = to_word_set(
    "x y z dose dosis dosage conc concentration temp temperature age load force mass weight "
    "distance length depth height pressure voltage current speed volume angle ph wavelength"
)
# Names that are measurements beside one of these: an inner diameter, and nitric oxide.
MEASUREMENT_CONTEXTS = {"id": to_word_set("od"), "no": to_word_set("no2 nox")}
# Numbers of records, which repeat because the count restarts.
RECORD_WORDS = to_word_set("rec recno record row line obs frame scan trial index idx seq unnamed")
