"""The scenarios, in sets of equal difficulty. Each `{}` becomes a number from the variant.

The sets, and the scenarios within a set, are in alphabetical order.
"""

SCENARIO_SETS = (
    {
        "Advert": (
            "A page shows {} products and a single advert. From the shopper's last {} searches, "
            "say how likely they are to click the advert."
        ),
        "Checkout": (
            "An order is paid in full by one of {} payment methods. From the buyer's last {} "
            "orders, say how likely each method is."
        ),
        "Meals": (
            "Estimate how many grams of each of {} nutrients a ready meal holds, from the list of "
            "its {} main ingredients."
        ),
        "Pairs": (
            "From {} facts about one product and {} about another, predict the correlation of "
            "their daily sales, which lies between −1 and 1."
        ),
        "Queue": (
            "The help desk has {} agents on duty and serves {} languages. Predict how many "
            "seconds the next caller will wait."
        ),
        "Topics": (
            "A review of {} sentences may mention any number of {} topics, such as price. Say "
            "how likely each topic is to come up in it."
        ),
    },
    {
        "Aisles": (
            "From the settings of {} heaters, predict in one go the temperature, in degrees "
            "Celsius, in each of a warehouse's {} aisles."
        ),
        "Bicycle": (
            "From {} photos of a returned bicycle, say how likely each of its {} main parts is to "
            "need repair. They might all be fine, or all broken."
        ),
        "Cards": (
            "Given {} details of a payment and the buyer's last {} orders, say how likely it is "
            "that the card is stolen."
        ),
        "Fuel": (
            "A van's route has {} stops and crosses {} districts. Predict the litres of fuel that "
            "the whole trip will take."
        ),
        "Logo": (
            "From {} photos of a handbag, say how likely it is to come from each of {} makers. "
            "Every bag has a single maker, who is on that list."
        ),
        "Tint": (
            "A photo was taken under {} lamps. From {} colour readings, set the editor's tint "
            "slider anywhere between −1 (bluest) and 1 (reddest)."
        ),
    },
    {
        "Allergens": (
            "A snack may contain any mix of {} allergens, or be free of them all. From {} photos "
            "of its wrapper, say how likely each allergen is."
        ),
        "Drone": (
            "A delivery drone has {} rotors and {} wind sensors. Set its one climb control "
            "anywhere between −1 (fastest down) and 1 (fastest up)."
        ),
        "Eggs": (
            "A tray of {} eggs is photographed from {} angles. Say how likely it is that the tray "
            "has a crack anywhere. Which egg does not matter."
        ),
        "Lockers": (
            "A buyer with {} past deliveries must choose one of the town's {} pick-up points for "
            "their next parcel. Say how likely each point is."
        ),
        "Lorry": (
            "A lorry has passed {} checkpoints and has {} to go. Predict how many minutes late it "
            "will reach the last one. Early counts as negative."
        ),
        "Power": (
            "Forecast tomorrow's electricity use, in kilowatt-hours, for each of {} warehouses at "
            "once, from {} weather readings."
        ),
    },
    {
        "Battery": (
            "A warehouse robot reports {} readings from each of its {} battery cells. Estimate "
            "how many minutes it can keep driving."
        ),
        "Extras": (
            "A buyer can add as many as they like of {} extras, such as gift wrap. From their "
            "last {} orders, say how likely each extra is."
        ),
        "Mood": (
            "A chat has {} messages from the buyer and {} from the seller. Rate its overall mood "
            "on a smooth scale from −1 (furious) to 1 (delighted)."
        ),
        "Renewal": (
            "A member has made {} orders in {} months. Say how likely they are to renew their "
            "membership when it runs out."
        ),
        "Returns": (
            "The returns form lists {} reasons, and the buyer must tick exactly one. From {} "
            "facts about the order, say how likely each reason is."
        ),
        "Takings": (
            "A sale will last {} days. Predict in one go how many euros each of the {} "
            "departments will earn in total during the sale."
        ),
    },
    {
        "Catalogue": (
            "A new listing has {} photos, and belongs in a single one of the catalogue's {} "
            "departments. Say how likely each department is."
        ),
        "Coffee": (
            "From the last {} weeks of orders, forecast in one go the kilograms of coffee that "
            "will be sold on each of the next {} days."
        ),
        "Novel": (
            "From a reader's last {} books and {} ratings, score their taste for one new novel on "
            "a smooth scale from −1 (loathes it) to 1 (loves it)."
        ),
        "Resale": (
            "A used phone comes with {} photos and {} test results. Estimate the price, in euros, "
            "at which it will sell."
        ),
        "Rules": (
            "From the first {} lines of a listing, say how likely it is to break each of {} house "
            "rules. Some listings break several."
        ),
        "Visitor": (
            "From the timing of {} clicks and {} key presses, say how likely it is that a visitor "
            "is a program and not a person."
        ),
    },
    {
        "Charger": (
            "A charger may work with any number of the {} phones on a list. From {} lines of its "
            "description, say how likely it is to work with each."
        ),
        "Language": (
            "Every review is written in just one of {} languages. From its first {} words, say "
            "how likely each language is."
        ),
        "Profit": (
            "From the last {} months of accounts of a seller who trades in {} countries, forecast "
            "next month's total profit in euros. It may be a loss."
        ),
        "Quotes": (
            "Given {} facts about a parcel, predict in one go the price, in euros, that each of "
            "{} couriers will ask for it."
        ),
        "Shoes": (
            "A shoe comes in {} sizes, and a buyer who has bought {} pairs before has just "
            "ordered another. Say how likely they are to send that pair back."
        ),
        "Speakers": (
            "From {} microphones in a showroom with {} shoppers, set the stereo's balance dial "
            "anywhere between −1 (all left) and 1 (all right)."
        ),
    },
    {
        "Conveyor": (
            "A conveyor has {} motors, each with {} sensors. Say how likely it is that the "
            "conveyor will come to a halt during the next shift."
        ),
        "Depots": (
            "A driver wants to see the driving time, in minutes, to each of {} depots. Predict "
            "them together, from {} traffic reports."
        ),
        "Headset": (
            "A packer's headset records {} seconds of speech, which hold a single command out of "
            "a list of {}. Say how likely each command is."
        ),
        "Throttle": (
            "A cart carries {} crates and has {} sensors. Set its throttle anywhere between −1 "
            "(full reverse) and 1 (full ahead)."
        ),
        "Warnings": (
            "From {} facts about a parcel, say how likely it is to need each of {} warning "
            "stickers. One parcel can need several, such as Fragile and Heavy."
        ),
        "Weight": (
            "From {} measurements of an item and {} facts about its packaging, predict what the "
            "packed parcel will weigh, in grams."
        ),
    },
    {
        "Factory": (
            "Each kettle was assembled in one of {} factories, numbered in no special order. From "
            "{} test results, say how likely each factory is."
        ),
        "Freezer": (
            "A cold store logs each of its {} doors and {} fans. Forecast the temperature at its "
            "centre an hour from now, in degrees Celsius."
        ),
        "Jacket": (
            "Estimate {} measurements of a jacket, such as the length of its sleeve, in "
            "centimetres. The seller supplies {} photos of it."
        ),
        "Letters": (
            "Members sign up for whichever of {} newsletters they want. From a new member's first "
            "{} searches, say how likely each sign-up is."
        ),
        "Steering": (
            "From {} cameras and {} distance sensors, set a robot's steering anywhere between −1 "
            "(hard left) and 1 (hard right)."
        ),
        "Twins": (
            "One listing has {} photos and another has {}. Say how likely it is that the two "
            "listings offer the same product."
        ),
    },
)
