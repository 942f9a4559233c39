// A grammar. Each rule has choices, parted by '|', of which one is taken at random. In a choice,
// $name stands for another rule, $9*name for nine of them in a row, and ` for a double quote. Past
// a certain depth the first choice is always taken, so that one must lead to an end.
#include "support/random_scenarios.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"

enum { DEEPEST = 13 };

typedef struct {
    const char *name;
    const char *choices;
} Rule;

static const Rule rules[] = {
    {"scenario", "{`tick_rate`:10,`duration`:8,\n`map`:$map,\n`weapons`:{$weapons},\n"
                 "`types`:{$types},\n`agents`:[$agents],\n`timeline`:[$12*entry]}"},

    // The first row stays floor, for those who are put at a given point.
    {"map", "{`rows`:[`............`,$9*row],"
            "`terrain`:{`mud`:{`mark`:`~`,`speed`:0.$digit},`grass`:{`mark`:`g`,`see`:false},"
            "`door`:{`mark`:`D`,`walk`:false,`see`:$flag},"
            "`ridge`:{`mark`:`^`,`walk`:false,`see`:false,`height`:$digit}},"
            "`links`:[{`from`:$spot,`to`:$spot,`seconds`:0.$digit,`cost`:1,`two_way`:$flag}],"
            "`places`:{`beat`:[$spot,$spot,$spot],`sky`:[[1,1,4],[11,9,6]]}}"},
    {"row", "`$12*cell`,"},
    {"cell", ".|.|.|.|.|.|.|.|.|.|.|.|~|~|g|D|^|#"},
    {"kind", "floor|wall|mud|grass|door|ridge"},

    {"weapons", "`dart`:{`speed`:$digit,`damage`:$digit,`reload`:0.5,`lifetime`:2$blow},"
                "`bomb`:{`guidance`:`none`,`speed`:1$digit,`damage`:$digit,`reload`:0.5$blow},"
                "`gun`:{`kind`:`gun`,`damage`:$digit,`rounds_per_minute`:120$blow}"},
    {"blow", "|,`line_of_sight`:true|,`on_hit`:{$effect}|,`on_hit`:{`radius`:$digit,$effect}"},

    {"types", "`base`:{`stats`:{`max_hp`:60,`max_mp`:9,`armour`:2,`warning_distance`:2},"
              "`weapons`:[`dart`,`bomb`,`gun`],`blackboard`:{`Foe`:`agent`,"
              "`Spot`:{`type`:`point`,`initial`:$spot},`Gold`:{`type`:`number`,`initial`:1},"
              "`Route`:{`type`:`text`,`initial`:`'beat'`}},"
              "`services`:[{$sense,`interval`:$digit},$service,$flare]},\n"
              "`scout`:{`extends`:`base`,`services`:[$service],$walking,`tree`:$walk},\n"
              "`thief`:{`extends`:`scout`,$walking,`machine`:$machine},\n"
              "`idler`:{`extends`:`base`,`tree`:{`type`:`selector`,`children`:[$vigil,$vigil,"
              "{`type`:`idle`}]}},\n"
              "`tower`:{`extends`:`base`,`body`:`fixed`,`services`:[{`type`:`fire`,"
              "`weapon`:`dart`,`target`:`nearest('$group', $few)`}],`tree`:$node},\n"
              "`jet`:{`extends`:`base`,`body`:`aircraft`,`tree`:{`type`:`parallel`,"
              "`children`:[$flight,$node]}},\n"
              "`board`:{`body`:`none`,`stats`:{`armour`:1},`blackboard`:{`Foe`:`agent`,"
              "`Spot`:`point`,`Gold`:`number`},`tree`:$rule},\n"
              "`imp`:{`extends`:`base`,`tree`:{`type`:`sequence`,`children`:[$deed,"
              "{`type`:`wait`,`seconds`:$seconds,`decorators`:[$claim]},{`type`:`despawn`}]}}"},
    {"walking", "`terrain`:{}|`terrain`:{`door`:{`walk`:`Gold > $digit`}}|"
                "`terrain`:{`mud`:{`speed`:1},`grass`:{`cost`:`armour`}}"},
    {"machine", "{`initial`:`A`,`states`:{`A`:{`update`:$walk,`exit`:[$instant]},"
                "`B`:{`update`:$node,`exit`:[$instant]}},`transitions`:["
                "{`from`:`A`,`to`:`B`,`when`:`$test`},{`from`:`B`,`to`:`A`,`when`:`$test`}]}"},
    {"agents", "{`name`:`hq`,`type`:`board`,`team`:`red`},"
               "{`name`:`ann`,`type`:`thief`,`team`:`red`,`at`:[2.5,0.5]},"
               "{`name`:`bob`,`type`:`scout`,`team`:`blue`,`at`:[7.5,0.5]},"
               "{`name`:`ace`,`type`:`jet`,`team`:`blue`,`at`:[3,3,9]},"
               "{`type`:`jet`,`team`:`red`,`at`:[9,7,$digit]},"
               "{`type`:`tower`,`team`:`$team`,`at`:$spot},"
               "{`type`:`scout`,`team`:`red`,`count`:$crowd,`at`:`random`},"
               "{`type`:`thief`,`team`:`blue`,`count`:$digit,`at`:`random`},"
               "{`type`:`idler`,`team`:`$team`,`count`:$crowd,`at`:`random`}"},
    {"crowd", "2|3|5|$digit|3$digit"},

    {"entry", "{`tick`:$digit$digit,$command},"},
    {"command", "`command`:`act`,$whom,`action`:$order|`command`:`act`,$whom,`action`:$order|"
                "`command`:`cancel`,$whom|`command`:`damage`,$whom,`amount`:$digit$digit|"
                "`command`:`set`,$whom,`key`:`$quantity`,`value`:$digit|"
                "`command`:`teleport`,$whom,`to`:[$digit.5,0.5]|"
                "`command`:`despawn`,`for`:`imp`|`command`:`despawn`,`for`:`$type`|"
                "`command`:`set_cells`,`at`:[$digit,$digit],`terrain`:`$kind`"},
    {"whom", "`agent`:`ann`|`agent`:`bob`|`for`:`$type`"},
    {"order", "{`type`:`wait`,`seconds`:$digit}|{`type`:`fire`,`weapon`:`bomb`,`target`:$spot}|"
              "{`type`:`affect`,`radius`:$digit,`add`:{`armour`:1},`seconds`:1,`label`:`cry`}|"
              "{`type`:`attack`,`target`:`bob`,`range`:9,`damage`:1,`recovery`:0.5,`combo`:9,"
              "`on_hit`:{`multiply`:{`speed`:0.5},`seconds`:0.3}}"},

    {"walk", "{`type`:`$composite`,`children`:[$node,{$step$trim},$node]$trim}|"
             "{`type`:`parallel`,`children`:[{$step},$node]}|"
             "{`type`:`selector`,`children`:[{$step$trim},$node]}"},
    {"node", "{$action$trim}|{$action$trim}|{`type`:`$composite`,`children`:[$node,$node]$trim}"},
    {"composite", "sequence|selector|sequence|parallel"},
    {"trim", "||,`decorators`:[$decorator]|,`decorators`:[$decorator,$decorator]|"
             ",`services`:[$service]"},
    {"decorator", "{`type`:`force`}|$claim|$claim|{`type`:`time_limit`,`seconds`:0.$digit}|"
                  "{`type`:`condition`,`if`:`$test`,`aborts`:`self`}"},
    {"claim", "{`type`:`claim`,`of`:`$claimed`,`limit`:$few,`wait`:$flag}|"
              "{`type`:`claim`,`of`:`$claimed`,`label`:`turn`,`wait`:$flag}"},
    {"claimed", "'mine'|Foe|Spot|agent('ann')"},
    // What an agent that mostly rests has to be woken for.
    {"vigil", "{`type`:`wait`,`seconds`:$digit,`decorators`:[{`type`:`condition`,`if`:`$test`,"
              "`aborts`:`both`}]}|{`type`:`wait`,`seconds`:$digit,`decorators`:[{`type`:"
              "`condition`,`if`:`$test`,`aborts`:`both`},$claim]}"},
    {"rule", "{`type`:`sequence`,`children`:[{`type`:`wait`,`seconds`:$seconds,"
             "`decorators`:[$claim]},{`type`:`affect`,`team`:`$team`,`add`:{`Gold`:`armour`}},"
             "{`type`:`set`,`key`:`Foe`,`to`:`best('$group', other.Gold)`}]}"},
    {"service", "{$sense,`interval`:$seconds}|{$sense,`interval`:$digit}|"
                "{$affect,`interval`:0.$digit,`if`:`$test`}|{$affect,`interval`:$digit}"},
    {"flare", "|{`type`:`affect`,`target`:`nearest_missile`,`set`:{`locked_on`:`$agent`},"
              "`interval`:0.$digit,`if`:`missile_near`}"},
    {"deed", "{$affect}|{$shot}"},
    {"instant", "{$affect}|{$write}"},
    {"action", "`type`:`wait`,`seconds`:$seconds|`type`:`wait`,`seconds`:$digit|$affect|$affect|"
               "$sense|$write|$shot|$shot|`type`:`check`,`if`:`$test`|"
               "`type`:`signal`,`key`:`Foe`,`to`:`$agent`,`radius`:$digit|"
               "`type`:`set_terrain`,`at`:`$point`,`to`:`$kind`|"
               "`type`:`spawn`,`agent_type`:`imp`,`key`:`Foe`,`heading`:`$number`,"
               "`stats`:{`armour`:`$number`},`blackboard`:{`Foe`:`$agent`},"
               "`team`:`$team`,`at`:`if(tick % 8 == 0, $point, Spot / 0)`"},
    {"write", "`type`:`set`,`key`:`Gold`,`to`:`$number`|`type`:`set`,`key`:`Spot`,`to`:`$point`|"
              "`type`:`set`,`key`:`Foe`,`to`:`$agent`|`type`:`set`,`key`:`armour`,`to`:`$number`"},
    {"sense", "`type`:`detect`,`key`:`Foe`,`range`:$digit,`line_of_sight`:$flag|"
              "`type`:`detect`,`key`:`Foe`,`fov`:120,`memory`:$seconds,`where`:`$fit`|"
              "`type`:`detect`,`key`:`Foe`,`dead`:true"},
    {"shot", "`type`:`attack`,`target`:`$agent`,`range`:$digit,`damage`:`$number`,"
             "`recovery`:$seconds$blow|`type`:`fire`,`weapon`:`$weapon`,`target`:`$agent`|"
             "`type`:`fire`,`weapon`:`bomb`,`target`:`$point`"},
    {"weapon", "dart|bomb|gun"},
    {"step", "`type`:`move_to`,`to`:$spot,`partial`:$flag|"
             "`type`:`move_to`,`to`:`$agent`,`within`:$few,`line_of_sight`:$flag|"
             "`type`:`move_to`,`to`:`$agent`,`offset`:[-1,$few]|"
             "`type`:`walk_route`,`waypoints`:`Route`,`then`:`loop`"},
    {"flight", "{`type`:`fly_route`,`waypoints`:`Route`,`then`:`loop`}|"
               "{`type`:`fly_route`,`area`:`sky`}|"
               "{`type`:`pursue`,`target`:`$agent`,`offset`:[-2,$few]}"},

    {"affect", "`type`:`affect`,`target`:`$agent`,$effect|`type`:`affect`,`target`:`self`,$effect|"
               "`type`:`affect`,`around`:`$point`,`radius`:$few,`where`:`$fit`,$effect|"
               "`type`:`affect`,`radius`:$few,`team`:`$team`,$effect"},
    {"effect", "`add`:{`hp`:-$digit}|`add`:{`hp`:$digit,`Gold`:`candidate.armour`}|"
               "`add`:{`hp`:`-$number`},`by`:`$agent`|`multiply`:{`$quantity`:0.$digit}|"
               "`set`:{`Foe`:`$agent`,`Spot`:`$point`}|`set`:{`Route`:`'sky'`,`Gold`:`$number`}|"
               "`multiply`:{`$stat`:$factor},`seconds`:$seconds|"
               "`add`:{`$stat`:0.$digit,`mp`:-1},`multiply`:{`$stat`:$factor},`seconds`:$digit,"
               "`label`:`$team`"},
    {"factor", "0.5|0.9|1.1"},
    {"stat", "speed|armour|max_hp|radius"},
    {"quantity", "hp|mp|Gold|armour|speed|max_hp"},

    {"test", "Gold > $digit|$number > $number|$number < $digit|is_set($agent)|"
             "distance($agent) < $digit|can_see($agent)|terrain($point) == '$kind'|"
             "claims($claimed) > 0|count('$group', $member) > $few|($test) and not ($test)"},
    {"fit", "candidate.hp < 50|can_see(candidate)|claims(candidate) == 0|"
            "count('$group', distance(other, candidate) < 2) > 1"},
    {"member", "other.Gold > $digit|distance(other) < $digit|other.hp < hp|can_see(other)|"
               "distance(other, $point) <= $few and other != self|random() < 0.5"},
    {"number", "$digit|Gold|armour|speed|hp / 9|agent('hq').Gold|Foe.armour|count('$group')|"
               "sum('$group', other.armour, $member)|claims($claimed, 'turn')|"
               "bearing($point) / 20|wall_distance($digit$digit, 9)|length($point)|"
               "dot($point, velocity)|9 * sin(heading)|path_distance($point)"},
    {"agent", "Foe|Foe|agent('ann')|agent('hq')|agent('ace')|last_attacker|nearest('$group')|"
              "nearest('$group', $few, $member)|best('$group', other.hp, $member)"},
    {"point", "position|Spot|Foe.position|point($digit.5, $digit.5)|"
              "sum('$group', other.position) / count('$group')"},
    {"group", "$team|$type"},
    {"type", "scout|thief|idler|jet|tower"},
    {"team", "red|blue"},
    {"spot", "[$digit.5,$digit.5]"},
    {"seconds", "0.$digit|1.$digit"},
    {"flag", "true|false"},
    {"few", "1|2|3"},
    {"digit", "1|2|3|4|5|6|7|8|9"},
};

static const char *choices_of(const char *name, size_t length)
{
    const Rule *rule = rules;
    while (strlen(rule->name) != length || strncmp(rule->name, name, length) != 0) {
        rule++;
        assert(rule < rules + sizeof rules / sizeof *rules);
    }
    return rule->choices;
}

static const char *choose(const char *choices, Random *random)
{
    uint32_t count = 1;
    for (const char *at = choices; *at; at++)
        count += *at == '|';
    for (uint32_t skipped = random_below(random, count); skipped > 0; skipped--)
        choices = strchr(choices, '|') + 1;
    return choices;
}

static void expand(Buffer *out, const char *choices, Random *random, int depth)
{
    const char *at = depth < DEEPEST ? choose(choices, random) : choices;
    while (*at && *at != '|') {
        if (*at != '$') {
            buffer_char(out, *at == '`' ? '"' : *at);
            at++;
            continue;
        }
        char *name;
        unsigned long times = strtoul(at + 1, &name, 10);
        name += *name == '*';
        size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz");
        do
            expand(out, choices_of(name, length), random, depth + 1);
        while (times-- > 1);
        at = name + length;
    }
}

void random_scenario(Buffer *out, uint64_t seed)
{
    expand(out, rules[0].choices, &(Random){seed}, 0);
}
