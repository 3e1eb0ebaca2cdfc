const date = new Date(Date.UTC(2021, 2, 5, 19, 4, 9)), timeZone = "UTC";
const locales = `ar-EG bg bn ca cs da de-AT de-CH de-DE el en-AU en-CA en-GB en-IN en-US es-AR es-ES es-MX fi fr-CA fr-FR he hi hr
  hu id it ja ko ms nb nl pl pt-BR pt-PT ro ru sk sr sv th tr uk vi zh-CN zh-HK zh-TW`.split(/\s+/);
for (const locale of locales) {
  console.log(
    locale,
    date.toLocaleString(locale, { timeZone }),
    date.toLocaleDateString(locale, { timeZone, weekday: "long", year: "numeric", month: "long", day: "numeric" }),
    date.toLocaleString(locale, { timeZone, month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" }),
    date.toLocaleDateString(locale, { timeZone, year: "numeric", month: "2-digit", day: "2-digit" }),
    (-1234567.891).toLocaleString(locale),
    (1234.5).toLocaleString(locale, { style: "currency", currency: "USD" }),
  );
}
for (const locale of ["en", "de", "fr", "ru", "ja"]) {
  for (const unit of ["megabyte", "celsius", "kilometer-per-hour", "megabyte-per-second", "gram-per-acre"]) {
    console.log(["short", "narrow", "long"].map((unitDisplay) => (2).toLocaleString(locale, { style: "unit", unit, unitDisplay })).join(" | "));
  }
}
console.log(["b", "A"].sort(new Intl.Collator("generic").compare).join());
